"""Makes an org's rows equal to a model, touching only those that differ."""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, func, select, update
from sqlalchemy.dialects import postgresql, sqlite

from provisa_dagster.sources.database.reading import Row, revision_of
from provisa_dagster.sources.database.schema import entries, models

_NEW = 0
_TABLE_NAME = ("source_id", "schema", "schema_name", "table", "table_name")


@dataclass(frozen=True, slots=True)
class Written:
    """The counts are of entries: a table, a role, a rule, or a section that is no list."""

    org: str
    revision: str
    added: int
    changed: int
    removed: int


def enrol(connection: Connection, org: str) -> None:
    """Adds the org, or brings it back if it was deleted."""
    dialect = sqlite if connection.dialect.name == "sqlite" else postgresql
    insert = dialect.insert(models).values(org=org)
    connection.execute(insert.on_conflict_do_update(None, ["org"], set_={"deleted_at": None}))


def lock(connection: Connection, org: str) -> None:
    """Until the transaction ends. On SQLite, the transaction itself has locked the file."""
    connection.execute(select(models.c.org).where(models.c.org == org).with_for_update())


def write_rows(
    connection: Connection, org: str, stored: list[Row], data: dict[str, Any]
) -> Written:
    """`data` is typed as JSON is. An entry that it lacks is marked deleted, and its row stays."""
    same, wanted, stored = _paired(list(_rows_of(data)), stored, lambda row: row.body)
    changed, added, removed = _paired(wanted, stored, _name)
    moved = [(new, old) for new, old in same if new.position != old.position]
    by_id = update(entries).where(entries.c.id == bindparam("row"))
    steps = (
        (by_id.values(deleted_at=func.now()), [{"row": old.id} for old in removed]),
        (by_id, [{"row": old.id, "position": new.position} for new, old in moved]),
        (by_id, [{"row": old.id, **_values(new)} for new, old in changed]),
        (entries.insert(), [{"org": org, **_values(new)} for new in added]),
    )
    for statement, parameters in steps:
        if parameters:
            connection.execute(statement, parameters)
    return Written(org, revision_of(connection, org), len(added), len(changed), len(removed))


def _rows_of(data: dict[str, Any]) -> Iterator[Row]:
    for section, value in data.items():
        items = enumerate(value) if value and isinstance(value, list) else [(None, value)]
        for position, item in items:
            name = None if position is None else _label(item)
            yield Row(_NEW, section, position, name, json.dumps(item, ensure_ascii=False))


def _label(item: Any) -> str | None:
    """What a person would look the row up by."""
    if not isinstance(item, dict):
        return None
    table = ".".join(str(item[key]) for key in _TABLE_NAME if item.get(key))
    label = item.get("id") or item.get("name") or ("columns" in item and table)
    return str(label).replace("\0", "") if label else None


def _name(row: Row) -> str | None:
    return row.section if row.position is None else row.name


def _paired(
    wanted: list[Row], stored: list[Row], identity: Callable[[Row], str | None]
) -> tuple[list[tuple[Row, Row]], list[Row], list[Row]]:
    """The pairs of one section and identity, then the wanted and the stored rows that are left."""
    waiting: dict[Hashable, deque[Row]] = defaultdict(deque)
    for old in stored:
        waiting[old.section, identity(old)].append(old)
    pairs, unpaired = [], []
    for new in wanted:
        if identity(new) is not None and (alike := waiting[new.section, identity(new)]):
            pairs.append((new, alike.popleft()))
        else:
            unpaired.append(new)
    return pairs, unpaired, [old for alike in waiting.values() for old in alike]


def _values(row: Row) -> dict[str, Any]:
    return {"section": row.section, "position": row.position, "name": row.name, "body": row.body}
