"""Run `python -m tests.abilities` to write the table in docs/providers/README.md anew."""

import re
from pathlib import Path

from provisa_dagster.catalogs import abilities
from provisa_dagster.catalogs.registry import provider_names, provider_type

PAGE = Path(__file__).parents[1] / "docs" / "providers" / "README.md"
_TABLE = re.compile(r"(^\|.*\n)+", re.MULTILINE)
_COLUMNS = {
    "Read-back and locks": abilities.ReadsBack,
    "Classification pull": abilities.Classifies,
    "Quality push": abilities.TakesResults,
    "Shares rows": abilities.SharesRows,
}


def with_current_table(page):
    """The page's first table is ours."""
    names_of = {}
    for name in provider_names():
        if provider_type(name).__module__.startswith("provisa_dagster."):
            names_of.setdefault(provider_type(name), []).append(name)
    rows = [["Catalog", "`provider`", *_COLUMNS], ["---"] * (len(_COLUMNS) + 2)]
    for kind, names in names_of.items():
        able = ["yes" if isinstance(kind, each) else "no" for each in _COLUMNS.values()]
        spelt = ", ".join(f"`{name}`" for name in names)
        rows.append([f"[{kind.title}]({names[0]}.md)", spelt, *able])
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    assert _TABLE.search(page), "the page has lost its table"
    return _TABLE.sub(lambda _: table, page, count=1)


if __name__ == "__main__":
    PAGE.write_text(with_current_table(PAGE.read_text()))
