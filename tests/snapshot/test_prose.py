import pytest

from provisa_dagster.snapshot.build import build_snapshot
from provisa_dagster.snapshot.prose import prose_warnings
from tests.snapshot.models import TODAY, column, hidden, table, tagged

OTHERS = (
    table("staff", "id", "start_day", hidden("price"), hidden("base_salary")),
    table("layoffs", "id", "start_day", "reason", product=False),
    table("pay-grades", "id", product=False),
)


@pytest.fixture
def warn(load):
    def warn(*tables, **more):
        model = load(*tables, **more)
        return prose_warnings(model, build_snapshot(model, "reader", today=TODAY))

    return warn


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Twice the BASE_SALARY.", "base_salary"),
        ("See staff.price.", "price"),
        ("Like `price`.", "price"),
        ("Joins the layoffs table.", "layoffs"),
        ("Copied from s.layoffs nightly.", "layoffs"),
        ("Holds the credit limit.", "credit_limit"),
        ("Holds the margin.", "margin"),
        ("Ranked by pay-grades.", "pay-grades"),
    ],
)
def test_a_withheld_name_is_reported(warn, text, name):
    own = table("t", "id", hidden("credit_limit"), hidden("margin"), description=text)
    [notice] = warn(own, *OTHERS)
    assert notice.asset == "db.s.t"
    assert f"names {name}," in notice.message


@pytest.mark.parametrize(
    "text", ["A fair price, for a reason.", "See start_day.", "The `id`.", "No base_salary_band."]
)
def test_ordinary_words_and_published_names_are_not(warn, text):
    assert warn(table("t", "id", description=text), *OTHERS) == []


def test_every_kind_of_published_prose_is_read_and_no_other(warn):
    text = "From base_salary."
    notices = warn(
        table(
            "t",
            column("margin", description=text, object_fields=[{"name": "p", "description": text}]),
            "mail",
            hidden("h", description=text),
        ),
        *OTHERS,
        data_products=[{"id": "sales_data", "domain_id": "sales", "name": "S", "purpose": text}],
        glossary_terms=[{"name": "margin", "domains": ["sales"], "definition": text}],
        tag_assignments=[tagged("pii", "t", "mail", reason=text)],
    )
    assert {notice.asset for notice in notices} == {
        "sales_data",
        "margin",
        "db.s.t.margin",
        "db.s.t.margin.p",
        "db.s.t.mail",
    }
