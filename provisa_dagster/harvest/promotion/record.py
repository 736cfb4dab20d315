"""What the last promotion wrote for a table, kept in its entry as short digests.

A value that is on record is ours to update. Any other, or the lack of one, is somebody's edit.
It lives in the model and not in the store, since a model in git is promoted into from anywhere.
"""

import json
from base64 import b32encode
from collections.abc import Iterable, Iterator
from hashlib import blake2b

from provisa_dagster.harvest.promotion.entries import Entry, entries_of, is_set

RECORD = "harvested"
TABLE_KEYS = ("description", "view_sql", "materialize")
COLUMN_KEYS = ("data_type", "description", "is_primary_key")
_FLAGS = ("materialize", "is_primary_key")
_JOIN_KEYS = ("id", "source_table_id", "source_column", "target_table_id", "target_column")
_WIDTH = 5


def fact(*parts: object) -> str:
    return b32encode(blake2b(json.dumps(parts).encode()).digest()[:5])[:_WIDTH].decode().lower()


CREATED = fact("created")
"""The table itself came from a promotion."""


def recorded(table: Entry) -> set[str]:
    text = str(table.get(RECORD) or "")
    return {text[start : start + _WIDTH] for start in range(0, len(text), _WIDTH)}


def record(table: Entry, facts: Iterable[str]) -> None:
    table[RECORD] = "".join(sorted(set(facts)))


def value_of(entry: Entry, key: str) -> str | bool | None:
    if key in _FLAGS:
        return is_set(entry, key) or None
    return str(entry.get(key) or "").strip() or None


def is_ours(known: set[str], column: str | None, key: str, value: str | bool | None) -> bool:
    if value is None:
        return _presence(column, key) not in known
    return fact(column, key, value) in known


def column_fact(name: str) -> str:
    return _presence(name, "data_type")


def join_fact(relationship: Entry) -> str:
    return fact(*(relationship.get(key) for key in _JOIN_KEYS))


def facts_of(table: Entry) -> Iterator[str]:
    yield from _facts(None, table, TABLE_KEYS)
    for column in entries_of(table, "columns"):
        yield column_fact(column["name"])
        yield from _facts(column["name"], column, COLUMN_KEYS)


def _facts(column: str | None, entry: Entry, keys: Iterable[str]) -> Iterator[str]:
    for key in keys:
        if (value := value_of(entry, key)) is not None:
            yield from (_presence(column, key), fact(column, key, value))


def _presence(column: str | None, key: str) -> str:
    return fact(column, key)
