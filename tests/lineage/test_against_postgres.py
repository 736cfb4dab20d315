"""A real PostgreSQL decides which queries are valid, and what their outputs are named."""

from contextlib import closing

import psycopg2
import pytest

from tests.lineage.constructs import CONSTRUCTS
from tests.lineage.tracing import TABLES, run
from tests.servers.postgres import Postgres

pytestmark = pytest.mark.live

TYPES = {"doc": "jsonb", "tags": "text[]"}


@pytest.fixture(scope="module")
def cursor():
    with Postgres() as server, closing(psycopg2.connect(server.url())) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute("CREATE SCHEMA crm; CREATE SCHEMA billing")
        for table, columns in TABLES.items():
            name = ".".join(f'"{part}"' for part in table.split("."))
            typed = ", ".join(f'"{column}" {TYPES.get(column, "int")}' for column in columns)
            cursor.execute(f"CREATE TABLE {name} ({typed})")
        yield cursor


@pytest.mark.parametrize("sql", [sql for _, sql, _, _ in CONSTRUCTS])
def test_postgres_gives_each_construct_the_same_outputs(cursor, sql):
    cursor.execute(sql)
    assert list(run(sql).outputs) == [column.name for column in cursor.description]


def test_each_system_view_is_resolved_or_says_why_not(cursor):
    cursor.execute(
        "SELECT table_schema || '.' || table_name,"
        " array_agg(column_name::text ORDER BY ordinal_position)"
        " FROM information_schema.columns GROUP BY 1"
    )
    tables = dict(cursor.fetchall())
    cursor.execute("SELECT schemaname || '.' || viewname, definition FROM pg_views")
    traces = {view: run(sql, tables) for view, sql in cursor.fetchall()}
    resolved = {view: list(found.outputs) for view, found in traces.items() if not found.problems}
    assert resolved == {view: tables[view] for view in resolved}
    # Most of the rest read a built-in function in FROM, such as pg_lock_status().
    assert len(resolved) > 0.6 * len(traces)
