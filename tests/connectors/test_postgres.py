import pytest

from provisa_dagster.catalogs.protocol import Reach
from provisa_dagster.connectors.found import ForeignKey, Keys, Relation
from provisa_dagster.connectors.postgres.connector import PostgresConnector
from provisa_dagster.connectors.postgres.settings import PostgresSettings
from provisa_dagster.connectors.urls import connector_for
from provisa_dagster.transport.addresses import AddressGuard
from provisa_dagster.transport.failures import Halted, Refused
from provisa_dagster.transport.halt import halting_when
from tests.servers.postgres import free_port

pytestmark = pytest.mark.live

SHOP = """
CREATE SCHEMA "Sales Ops"; CREATE SCHEMA hr;
CREATE TYPE mood AS ENUM ('glad', 'sad');
CREATE TABLE "Sales Ops"."Order.Lines" (
    "Order" int, gone int, "a""b" int, tags text[] NOT NULL, feeling mood, price numeric(10, 2),
    PRIMARY KEY ("a""b", "Order"), UNIQUE (price) INCLUDE (tags)
);
ALTER TABLE "Sales Ops"."Order.Lines" DROP gone;
COMMENT ON TABLE "Sales Ops"."Order.Lines" IS 'One row a line, 100% of them';
COMMENT ON COLUMN "Sales Ops"."Order.Lines".price IS 'In €';
CREATE TABLE events (
    id int, day date, x int, y int, PRIMARY KEY (id, day),
    CONSTRAINT line FOREIGN KEY (y, x) REFERENCES "Sales Ops"."Order.Lines" ("a""b", "Order")
) PARTITION BY RANGE (day);
CREATE TABLE events_2026 PARTITION OF events FOR VALUES FROM ('2026-01-01') TO ('2027-01-01');
CREATE TABLE notes (
    id int, day date, code text, CONSTRAINT of FOREIGN KEY (id, day) REFERENCES events
);
CREATE UNIQUE INDEX ON notes (code); CREATE UNIQUE INDEX ON notes (lower(code));
CREATE UNIQUE INDEX ON notes (id) WHERE id > 0;
CREATE VIEW recent AS SELECT id FROM events;
CREATE MATERIALIZED VIEW daily AS SELECT day, count(*) AS n FROM events GROUP BY day;
CREATE FOREIGN DATA WRAPPER elsewhere; CREATE SERVER far FOREIGN DATA WRAPPER elsewhere;
CREATE FOREIGN TABLE rates (rate float8) SERVER far;
CREATE EXTENSION pg_stat_statements;
CREATE TABLE hr.pay (amount int);
"""


def tables_of(url, **settings):
    found = PostgresConnector(PostgresSettings(url=url, **settings)).extract()
    return found, {str(table.relation): table for table in found.tables}


def test_it_finds_every_kind_of_table_and_no_partition_or_extension(database):
    database.run(SHOP)
    _, tables = tables_of(database.url)
    assert {name: table.kind for name, table in tables.items()} == {
        "Sales Ops.Order.Lines": "table",
        "hr.pay": "table",
        "public.daily": "materialized_view",
        "public.events": "partitioned_table",
        "public.notes": "table",
        "public.rates": "foreign_table",
        "public.recent": "view",
    }
    assert tables["public.recent"].view_sql.endswith("FROM public.events")
    assert "count(*)" in tables["public.daily"].view_sql
    lines = tables["Sales Ops.Order.Lines"]
    assert lines.comment == "One row a line, 100% of them"
    assert [(c.name, c.type, c.nullable, c.comment) for c in lines.columns] == [
        ("Order", "integer", False, None),
        ('a"b', "integer", False, None),
        ("tags", "text[]", False, None),
        ("feeling", "public.mood", True, None),
        ("price", "numeric(10,2)", True, "In €"),
    ]


def test_keys_keep_their_column_order(database):
    database.run(SHOP)
    _, tables = tables_of(database.url)
    lines = Relation("Sales Ops", "Order.Lines")
    assert tables[str(lines)].keys == Keys(('a"b', "Order"), (("price",),))
    assert tables["public.events"].keys == Keys(
        ("id", "day"), foreign=(ForeignKey("line", ("y", "x"), lines, ('a"b', "Order")),)
    )
    to_events = ForeignKey("of", ("id", "day"), Relation("public", "events"), ("id", "day"))
    assert tables["public.notes"].keys == Keys(unique=(("code",),), foreign=(to_events,))


def test_what_a_user_may_not_read_is_named_and_not_gone(database):
    database.run(SHOP + 'CREATE ROLE guest LOGIN; GRANT USAGE ON SCHEMA "Sales Ops" TO guest')
    database.run("REVOKE SELECT ON pg_constraint FROM public")
    found, tables = tables_of(database.url.replace("provisa@", "guest@"))
    assert [(each.schema, each.name) for each in found.unreadable] == [("hr", None)]
    assert "hr.pay" not in tables
    assert tables["Sales Ops.Order.Lines"].keys is None
    assert found.warnings == ("could not read the keys: permission denied for table pg_constraint",)


def test_only_the_named_schemas_are_read(database):
    database.run(SHOP)
    found, tables = tables_of(database.url, schemas=("hr", "hx"))
    assert (list(tables), found.warnings) == (["hr.pay"], ("there is no schema hx",))


def test_a_rename_keeps_identities(database):
    database.run("CREATE TABLE a (b int)")
    before = tables_of(database.url)[1]["public.a"]
    database.run("ALTER TABLE a RENAME b TO c; ALTER TABLE a RENAME TO d")
    after = tables_of(database.url)[1]["public.d"]
    assert after.identity == before.identity is not None
    assert after.columns[0].identity == before.columns[0].identity is not None


def test_a_session_cannot_write_overrun_or_quote_a_row(database):
    database.run("CREATE TABLE t AS SELECT 'private' AS v")
    connector = PostgresConnector(PostgresSettings(url=database.url, timeout_seconds=2))
    with connector.session() as session:
        for sql, said in {
            "DELETE FROM t": "read-only transaction",
            "SELECT pg_sleep(30)": "over 2 seconds",
            "SELECT v::int FROM t": "InvalidTextRepresentation",
            "SELECT v::regclass FROM t": "UndefinedTable",
            "SELECT w FROM t": 'column "w" does not exist',
        }.items():
            with pytest.raises(Refused, match=said) as refused:
                session.rows(sql)
            assert "private" not in str(refused.value)
        assert session.rows("SELECT count(*) FROM t WHERE v LIKE 'p%'") == [(1,)]


def test_the_password_comes_from_the_settings_alone(database, monkeypatch, tmp_path):
    database.run("CREATE ROLE reader LOGIN PASSWORD 'p@ss/word'")
    ((rules,),) = database.run("SHOW hba_file")
    with open(rules, "r+") as file:  # noqa: PTH123
        rest = file.read()
        file.seek(0)
        file.write(f"host all reader 127.0.0.1/32 scram-sha-256\n{rest}")
    database.run("SELECT pg_reload_conf(), pg_sleep(0.3)")
    url = database.url.replace("provisa@", "reader@")
    (tmp_path / "pgpass").write_text("*:*:*:*:p@ss/word\n")
    (tmp_path / "pgpass").chmod(0o600)
    monkeypatch.setenv("PGPASSWORD", "p@ss/word")
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))
    assert connector_for(url).check().reach is Reach.UNAUTHORIZED
    assert connector_for(url.replace("reader@", "reader:p%40ss%2Fword@")).check().ok
    assert PostgresConnector(PostgresSettings(url=url, password="p@ss/word")).check().ok


def test_a_server_that_is_down_is_unreachable():
    health = connector_for(f"postgresql://u:hunter22@127.0.0.1:{free_port()}/d").check()
    assert health.reach is Reach.UNREACHABLE
    assert "hunter22" not in health.message


def test_the_address_guard_holds_for_the_native_driver(database):
    with AddressGuard().enforced([]):
        assert "loopback" in connector_for(database.url).check().message
    with AddressGuard(("127.0.0.0/8",)).enforced([]):
        assert connector_for(database.url).check().ok


def test_a_cancelled_extraction_stops(database):
    with halting_when(lambda: "cancelled"), pytest.raises(Halted):
        connector_for(database.url).extract()


def test_cancelling_ends_the_query_on_the_server(database):
    sleeping = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    connector = PostgresConnector(PostgresSettings(url=database.url, timeout_seconds=20))
    with connector.session() as session:
        once_it_runs = halting_when(lambda: "cancelled" if database.run(sleeping) else None)
        with once_it_runs, pytest.raises(Halted):
            session.rows("SELECT pg_sleep(600)")
        assert database.run(sleeping) == []
