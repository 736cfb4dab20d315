"""Reads a whole database with five queries, however many tables it has."""

from collections import defaultdict

from provisa_dagster.connectors.found import (
    Extraction,
    FoundColumn,
    FoundTable,
    Keys,
    Kind,
    Relation,
    Unreadable,
)
from provisa_dagster.connectors.key_rows import KeyRow, keys_by_table
from provisa_dagster.connectors.postgres.session import PostgresSession
from provisa_dagster.transport.failures import Refused

_KINDS: dict[str, Kind] = {
    "r": "table",
    "v": "view",
    "m": "materialized_view",
    "p": "partitioned_table",
    "f": "foreign_table",
}
_SCHEMAS = """
    SELECT nspname, has_schema_privilege(oid, 'USAGE') FROM pg_namespace
    WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' ORDER BY 1"""
# A partition is part of its parent, and what an extension installs is not the user's.
_CHOSEN = """
    WITH chosen AS (
        SELECT c.oid, n.nspname, c.relname, c.relkind
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE n.nspname = ANY (%(schemas)s) AND c.relkind IN ('r', 'v', 'm', 'p', 'f')
            AND NOT c.relispartition AND c.oid NOT IN (
                SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e'
            )
    )"""
_COMMENT = "LEFT JOIN pg_description d ON d.classoid = 'pg_class'::regclass AND d.objoid = t.oid"
_TABLES = f"""{_CHOSEN}
    SELECT t.oid::text, t.nspname, t.relname, t.relkind, d.description,
        CASE WHEN t.relkind IN ('v', 'm') THEN btrim(pg_get_viewdef(t.oid), ' ;') END
    FROM chosen t {_COMMENT} AND d.objsubid = 0 ORDER BY 2, 3"""
_COLUMNS = f"""{_CHOSEN}
    SELECT t.oid::text, a.attnum, a.attname, format_type(a.atttypid, a.atttypmod),
        NOT a.attnotnull, d.description
    FROM chosen t JOIN pg_attribute a ON a.attrelid = t.oid {_COMMENT} AND d.objsubid = a.attnum
    WHERE a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum"""
# By index, since one that is unique is a key whether or not a constraint declares it.
_UNIQUE_KEYS = """
    SELECT i.indrelid::text, c.relname, i.indisprimary, i.indkey::text, i.indnkeyatts
    FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
    WHERE i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
    ORDER BY c.relname"""
_FOREIGN_KEYS = """
    SELECT k.conrelid::text, k.conname, k.conkey, n.nspname, c.relname, ARRAY(
        SELECT (SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum = number)
        FROM unnest(k.confkey) number
    )
    FROM pg_constraint k JOIN pg_class c ON c.oid = k.confrelid
    JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE k.contype = 'f' AND k.conparentid = 0 ORDER BY k.conname"""

_Columns = dict[str, dict[int, FoundColumn]]


def extract(session: PostgresSession, wanted: tuple[str, ...]) -> Extraction:
    with session.transaction():
        # With no search path a view's SQL names each table in full. The planner's figures on
        # fresh catalogs are poor, and a nested loop over them is quadratic.
        session.run(
            "SET LOCAL search_path = ''; SET LOCAL enable_nestloop = off; SET LOCAL jit = off"
        )
        usable = {name: can for name, can in session.run(_SCHEMAS) if name in wanted or not wanted}
        scope: dict[str, object] = {"schemas": [name for name, can in usable.items() if can]}
        tables = session.run(_TABLES, scope)
        columns: _Columns = defaultdict(dict)
        for oid, number, name, type_, nullable, comment in session.run(_COLUMNS, scope):
            columns[oid][number] = FoundColumn(name, type_, nullable, comment, f"{oid}.{number}")
        warnings = [f"there is no schema {name}" for name in wanted if name not in usable]
        try:
            keys = _keys(session, columns)
        except Refused as error:
            keys = None
            warnings.append(f"could not read the keys: {error}")
    return Extraction(
        tuple(
            FoundTable(
                Relation(schema, name),
                tuple(columns[oid].values()),
                _KINDS[kind],
                comment,
                view_sql,
                None if keys is None else keys.get(oid, Keys()),
                identity=oid,
            )
            for oid, schema, name, kind, comment, view_sql in tables
        ),
        unreadable=tuple(
            Unreadable("the user lacks USAGE on it; grant that, or leave it out", schema=name)
            for name, can in usable.items()
            if not can
        ),
        warnings=tuple(warnings),
    )


def _keys(session: PostgresSession, columns: _Columns) -> dict[str, Keys]:
    rows = [
        KeyRow(oid, name, "PRIMARY KEY" if primary else "UNIQUE", columns[oid][int(number)].name)
        for oid, name, primary, numbers, count in session.run(_UNIQUE_KEYS)
        if oid in columns
        for number in numbers.split()[:count]
    ]
    rows += (
        KeyRow(oid, name, "FOREIGN KEY", columns[oid][number].name, Relation(schema, table), other)
        for oid, name, numbers, schema, table, others in session.run(_FOREIGN_KEYS)
        if oid in columns
        for number, other in zip(numbers, others, strict=True)
    )
    return keys_by_table(rows)
