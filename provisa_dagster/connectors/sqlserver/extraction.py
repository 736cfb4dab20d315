"""Reads a database's catalog views. Keys are asked for apart, so that they can fail alone."""

from collections import defaultdict

from provisa_dagster.connectors.found import (
    Extraction,
    FoundColumn,
    FoundTable,
    Keys,
    Relation,
    Unreadable,
)
from provisa_dagster.connectors.key_rows import KeyRow, keys_by_table
from provisa_dagster.connectors.sqlserver.session import Query
from provisa_dagster.transport.failures import Refused

_SEES_ALL = "SELECT HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION')"
_COLUMNS = """
    SELECT o.object_id, s.name, o.name, o.is_view, c.column_id, c.name, c.is_nullable,
        t.name, c.max_length, c.precision, c.scale
    FROM (
        SELECT object_id, schema_id, name, 0 AS is_view FROM sys.tables WHERE is_ms_shipped = 0
        UNION ALL SELECT object_id, schema_id, name, 1 FROM sys.views WHERE is_ms_shipped = 0
    ) o
    JOIN sys.schemas s ON s.schema_id = o.schema_id
    JOIN sys.columns c ON c.object_id = o.object_id
    LEFT JOIN sys.types t ON t.user_type_id = c.user_type_id
    ORDER BY s.name, o.name, c.column_id"""
_UNIQUE_KEYS = """
    SELECT k.parent_object_id, k.name, k.type, c.name FROM sys.key_constraints k
    JOIN sys.index_columns i ON i.object_id = k.parent_object_id AND i.index_id = k.unique_index_id
    JOIN sys.columns c ON c.object_id = i.object_id AND c.column_id = i.column_id
    WHERE i.key_ordinal > 0 ORDER BY k.parent_object_id, k.name, i.key_ordinal"""
# Here "parent" is the table that refers.
_FOREIGN_KEYS = """
    SELECT k.parent_object_id, k.name, c.name, s.name, t.name, r.name FROM sys.foreign_keys k
    JOIN sys.foreign_key_columns f ON f.constraint_object_id = k.object_id
    JOIN sys.columns c ON c.object_id = f.parent_object_id AND c.column_id = f.parent_column_id
    JOIN sys.columns r
        ON r.object_id = f.referenced_object_id AND r.column_id = f.referenced_column_id
    JOIN sys.tables t ON t.object_id = f.referenced_object_id
    JOIN sys.schemas s ON s.schema_id = t.schema_id
    ORDER BY k.parent_object_id, k.name, f.constraint_column_id"""
_PARTIAL = (
    "the login lacks VIEW DEFINITION on the database, so a table may be hidden from it; "
    "grant that to have dropped tables noticed"
)


def extract(query: Query, wanted: tuple[str, ...]) -> Extraction:
    ((sees_all,),) = query(_SEES_ALL)
    columns = defaultdict(list)
    for id_, schema, table, is_view, number, name, nullable, *type_ in query(_COLUMNS):
        if schema in wanted or not wanted:
            column = FoundColumn(name, _spelt(*type_), bool(nullable), identity=f"{id_}.{number}")
            columns[str(id_), Relation(schema, table), is_view].append(column)
    try:
        keys, warnings = _keys(query), []
    except Refused as error:
        keys, warnings = None, [f"could not read the keys: {error}"]
    tables = (
        FoundTable(
            relation,
            tuple(its_columns),
            "view" if is_view else "table",
            keys=None if keys is None else keys.get(id_, Keys()),
            identity=id_,
        )
        for (id_, relation, is_view), its_columns in columns.items()
    )
    unreadable = () if sees_all else (Unreadable(_PARTIAL),)
    return Extraction(tuple(tables), unreadable=unreadable, warnings=tuple(warnings))


def _keys(query: Query) -> dict[str, Keys]:
    rows = [
        KeyRow(str(id_), name, "PRIMARY KEY" if kind == "PK" else "UNIQUE", column)
        for id_, name, kind, column in query(_UNIQUE_KEYS)
    ]
    rows += (
        KeyRow(str(id_), name, "FOREIGN KEY", column, Relation(schema, table), other)
        for id_, name, column, schema, table, other in query(_FOREIGN_KEYS)
    )
    return keys_by_table(rows)


def _spelt(name: str | None, size: int, precision: int, scale: int) -> str:
    """`size` is in bytes. A user's own type has no name for a login that may not see it."""
    if name in ("decimal", "numeric"):
        return f"{name}({precision},{scale})"
    if name in ("datetime2", "datetimeoffset", "time"):
        return f"{name}({scale})"
    if name in ("char", "varchar", "nchar", "nvarchar", "binary", "varbinary"):
        return f"{name}({'max' if size < 0 else size // 2 if name[0] == 'n' else size})"
    return name or ""
