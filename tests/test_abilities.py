import re

from tests.abilities import PAGE, with_current_table


def test_the_table_of_abilities_is_what_the_providers_declare():
    page = PAGE.read_text()
    assert page == with_current_table(page), "run `python -m tests.abilities`"


def test_each_provider_in_the_table_has_its_page():
    pages = re.findall(r"^\| \[.*\]\((\w+\.md)\)", PAGE.read_text(), re.MULTILINE)
    assert sorted([*pages, PAGE.name]) == sorted(each.name for each in PAGE.parent.glob("*.md"))
