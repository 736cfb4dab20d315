"""A view's SQL as the model wants it: in PostgreSQL's dialect, naming each table's source."""

import sqlglot
from sqlglot import exp

from provisa_dagster.connectors.found import Relation
from provisa_dagster.harvest.naming import source_of

_DIALECTS = {"postgresql": "postgres", "sqlserver": "tsql"}


def in_model(sql: str, source_type: str, source: str, view: Relation) -> str:
    """What cannot be parsed is kept as it is, and `explain` says why it has no lineage."""
    sql, dialect = sql.strip().removesuffix(";"), _DIALECTS.get(source_type, source_type)
    try:
        query = sqlglot.parse_one(sql, dialect=dialect)
        tables = [table for table in query.find_all(exp.Table) if table.db]
        if dialect == "postgres" and not view.database:
            return _prefixed(sql, tables, source)
        for table in tables:
            database = view.database and (table.catalog or view.database)
            table.set("catalog", exp.to_identifier(source_of(source, database), quoted=True))
        return query.sql("postgres", pretty=True, unsupported_level=sqlglot.ErrorLevel.IGNORE)
    except (sqlglot.errors.SqlglotError, ValueError, RecursionError):
        return sql


def _prefixed(sql: str, tables: list[exp.Table], source: str) -> str:
    """In the text itself, since a round trip would respell its functions."""
    starts = {table.args["db"].meta.get("start") for table in tables if not table.catalog}
    for start in sorted(starts - {None}, reverse=True):
        sql = f'{sql[:start]}"{source}".{sql[start:]}'
    return sql
