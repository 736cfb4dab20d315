"""Reading a key that names a table or a column."""

from collections.abc import Callable, Mapping, Sequence

from provisa_dagster.model.sections.entry import Entry
from provisa_dagster.model.types import Table
from provisa_dagster.names.spelling import snake_case
from provisa_dagster.names.tables import TableIndex

OnUnknown = Callable[[str, str], None]
"""Takes the key and the message: `Entry.fail`, or something that warns."""


class Lookup:
    def __init__(self, tables: Mapping[str, Table], org: str) -> None:
        self.tables = tables
        self.index = TableIndex(tables.values(), org)

    def table(self, entry: Entry, key: str, on_unknown: OnUnknown) -> Table | None:
        name = entry.required(key)
        candidates = self.index.named(name)
        if name and not candidates:
            known = (t.name if "." in name else t.business_name for t in self.tables.values())
            on_unknown(key, entry.reading.unknown("table", name, known))
        return the_one(entry, key, name, candidates)


def the_one(entry: Entry, key: str, name: str, candidates: Sequence[Table]) -> Table | None:
    if len(candidates) > 1:
        names = ", ".join(sorted(table.name for table in candidates)[:5])
        entry.fail(key, f"'{name}' is ambiguous: it could be {names}. Write the full name.")
    return candidates[0] if len(candidates) == 1 else None


def find_column(table: Table, name: str) -> str | None:
    """The declared name of the one column that goes by this name, alias or snake_case form."""
    if any(column.name == name for column in table.columns):
        return name
    found = [c.name for c in table.columns if name in (c.alias, snake_case(c.name))]
    return found[0] if len(found) == 1 else None


def column(entry: Entry, key: str, name: str, table: Table, on_unknown: OnUnknown) -> str | None:
    found = find_column(table, name)
    if found is None:
        known = (each.name for each in table.columns)
        on_unknown(key, entry.reading.unknown(f"column of {table.name}:", name, known))
    return found
