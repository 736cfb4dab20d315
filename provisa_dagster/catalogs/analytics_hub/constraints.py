"""A table's primary and foreign keys, and which of them are ours. Pure."""

from collections.abc import Iterable, Sequence

from provisa_dagster.catalogs.analytics_hub.home import fact, labels_for
from provisa_dagster.catalogs.analytics_hub.names import TableName, digest
from provisa_dagster.catalogs.analytics_hub.patches import fields_of
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.catalogs.warehouse.landed import KEY_PREFIX

MOST_FOREIGN_KEYS = 64
# The API answers with the older names INTEGER and BOOLEAN.
_NUMBERS = ("INT64", "INTEGER", "NUMERIC", "BIGNUMERIC")
_KEY_TYPES = {*_NUMBERS, "BOOL", "BOOLEAN", "BYTES", "STRING", "DATE", "DATETIME", "TIMESTAMP"}


def primary_key(table: Body) -> list[str]:
    return list(table.get("tableConstraints", {}).get("primaryKey", {}).get("columns", ()))


def foreign_keys(table: Body) -> list[Body]:
    return list(table.get("tableConstraints", {}).get("foreignKeys", ()))


def their_foreign_keys(table: Body) -> list[Body]:
    return [key for key in foreign_keys(table) if not key.get("name", "").startswith(KEY_PREFIX)]


def folded(columns: Iterable[str]) -> list[str]:
    return [each.lower() for each in columns]


def settle_primary_key(table: Body, due: Sequence[str]) -> tuple[list[str], dict[str, str], str]:
    """The key that it should have, the label that says so if that is ours, and any warning.

    A primary key has no name, so a digest of its columns is all that tells ours from theirs.
    """
    held = primary_key(table)
    if held and fact(table, "key") != _digest(held):
        differs = due and folded(held) != folded(due)
        return held, {}, f"it keeps its own primary key, on {', '.join(held)}" if differs else ""
    if why := why_no_key(table, due):
        return [], {}, f"no primary key: {why}"
    key = held if folded(held) == folded(due) else list(due)
    return key, labels_for(key=_digest(key)) if key else {}, ""


def why_no_key(table: Body, columns: Iterable[str]) -> str | None:
    fields = {field["name"].lower(): field for field in fields_of(table)}
    for column in columns:
        if (field := fields.get(column.lower())) is None:
            return f"the table in BigQuery has no column {column}"
        kind = "ARRAY" if field.get("mode") == "REPEATED" else field["type"]
        if kind not in _KEY_TYPES:
            return f"BigQuery allows none on {column}, which is of type {kind}"
    return None


def as_foreign_key(stated: Body) -> Body:
    pairs = zip(stated["columns"], stated["parent_columns"], strict=True)
    return {
        "name": stated["name"],
        "referencedTable": TableName(*stated["parent"]).reference,
        "columnReferences": [{"referencingColumn": a, "referencedColumn": b} for a, b in pairs],
    }


def joined_by(key: Body) -> tuple[str, ...]:
    """Equal for two foreign keys that join the same columns, whatever their names."""
    parent, pairs = key["referencedTable"], key["columnReferences"]
    columns = sorted(f"{each['referencingColumn']}={each['referencedColumn']}" for each in pairs)
    return parent["projectId"], parent["datasetId"], parent["tableId"], *folded(columns)


def constraining(table: Body, primary: list[str], foreign: list[Body]) -> Body:
    """The PATCH that gives it just these keys; empty if it has them."""
    joins = [sorted(map(joined_by, keys)) for keys in (foreign, foreign_keys(table))]
    if primary == primary_key(table) and joins[0] == joins[1]:
        return {}
    keys = {"primaryKey": {"columns": primary} if primary else None, "foreignKeys": foreign or None}
    return {"tableConstraints": keys if primary or foreign else None}


def _digest(columns: Iterable[str]) -> str:
    return digest("\0".join(folded(columns)))
