"""The model's entries as plain data, which promotion and approval change in place."""

from typing import Any

from provisa_dagster.harvest.naming import Place
from provisa_dagster.model.sections.entry import FLAGS

Entry = dict[str, Any]

AWAITING = "awaiting_approval"
"""Without it, a column that people chose to keep from everyone would look unapproved."""


def entries_of(holder: Entry, key: str) -> list[Entry]:
    entries: list[Entry] = holder.get(key) or []
    return entries


def append(holder: Entry, key: str, entry: Entry) -> None:
    if holder.get(key) is None:
        holder[key] = []
    holder[key].append(entry)


def tables_by_place(data: Entry) -> dict[Place, Entry]:
    def place(table: Entry) -> Place:
        schema = table.get("schema") or table.get("schema_name") or "default"
        return (
            str(table.get("source_id")),
            schema,
            table.get("table") or table.get("table_name", ""),
        )

    return {place(table): table for table in entries_of(data, "tables")}


def is_set(entry: Entry, flag: str) -> bool:
    return FLAGS.get(str(entry.get(flag)).strip().lower(), False)


def awaited_columns(table: Entry) -> list[Entry]:
    return [column for column in entries_of(table, "columns") if is_set(column, AWAITING)]
