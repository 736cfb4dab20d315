"""Keys as system catalogs list them: a row for each column."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from provisa_dagster.connectors.found import ForeignKey, Keys, Relation


class KeyRow(NamedTuple):
    table: str
    name: str
    kind: str
    """`PRIMARY KEY`, `UNIQUE` or `FOREIGN KEY`."""
    column: str
    target: Relation | None = None
    """None too for a foreign key whose target is hidden from the user."""
    target_column: str = ""


def keys_by_table(rows: Iterable[KeyRow]) -> dict[str, Keys]:
    """The rows of one key come together, in its order."""
    found: dict[str, Keys] = defaultdict(Keys)
    for (table, name, kind), group in groupby(rows, lambda row: row[:3]):
        parts = list(group)
        keys, columns = found[table], tuple(row.column for row in parts)
        if kind == "PRIMARY KEY":
            found[table] = replace(keys, primary=columns)
        elif kind == "UNIQUE":
            found[table] = replace(keys, unique=tuple(dict.fromkeys((*keys.unique, columns))))
        elif target := parts[0].target:
            key = ForeignKey(name, columns, target, tuple(row.target_column for row in parts))
            found[table] = replace(keys, foreign=(*keys.foreign, key))
    return dict(found)
