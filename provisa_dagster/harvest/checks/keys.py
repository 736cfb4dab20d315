"""Which of a table's keys are tested, and why each of the others is not. Pure."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from provisa_dagster.connectors.found import FoundTable, Keys
from provisa_dagster.harvest.checks.tables import Unfit, columns_named
from provisa_dagster.orgs.check_settings import DeclaredKeys

SUPERSEDED = "the source's primary key is tested in its place"
SUPERSEDED_BY_BROKEN = "the source's primary key replaces it, and has itself lost a column"
COLUMN_GONE = "one of its columns is not in the source"
REPEATED = "another key has the same columns"
TABLE_GONE = "its table is not in the source"
NOT_CHOSEN = "`test_keys_of` leaves its table out"


@dataclass(frozen=True, slots=True)
class Key:
    table: str
    kind: Literal["primary", "unique"]
    origin: Literal["source", "declared"]
    columns: tuple[str, ...]
    untested: str | None = None
    """Why it is not tested."""


def keys_of(name: str, table: FoundTable | None, declared: list[DeclaredKeys]) -> Iterator[Key]:
    """`table` is None when the source no longer has it."""
    own = (table and table.keys) or Keys()
    tested: set[frozenset[str]] = set()
    for key in _all(name, own, declared):
        columns = _present(table, key)
        if table is None:
            reason = TABLE_GONE
        elif own.primary and (key.kind, key.origin) == ("primary", "declared"):
            reason = SUPERSEDED if frozenset(own.primary) in tested else SUPERSEDED_BY_BROKEN
        elif columns is None:
            reason = COLUMN_GONE
        elif frozenset(columns) in tested:
            reason = REPEATED
        else:
            reason = None
            tested.add(frozenset(columns))
        yield Key(name, key.kind, key.origin, columns or key.columns, reason)


def _all(name: str, own: Keys, declared: list[DeclaredKeys]) -> Iterator[Key]:
    if own.primary:
        yield Key(name, "primary", "source", own.primary)
    yield from (Key(name, "primary", "declared", each.primary) for each in declared if each.primary)
    yield from (Key(name, "unique", "source", columns) for columns in own.unique)
    yield from (Key(name, "unique", "declared", key) for each in declared for key in each.unique)


def _present(table: FoundTable | None, key: Key) -> tuple[str, ...] | None:
    try:
        return tuple(each.name for each in columns_named(table, key.columns)) if table else None
    except Unfit:
        return None
