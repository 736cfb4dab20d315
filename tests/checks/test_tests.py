"""Each construct on both engines."""

from datetime import UTC, datetime, timedelta

import pytest

from provisa_dagster.harvest.checks import keys
from provisa_dagster.orgs.check_settings import DeclaredKeys
from provisa_dagster.problems import BadInput
from tests.checks.shop import InDelta, Shop
from tests.harvest import findings

ORDERS = """SELECT id, line, buyer AS "Buyer Id", state, paid, CAST(rate AS REAL) AS rate,
    CAST(price AS DECIMAL(6, 2)) AS price, CAST(day AS DATE) AS day FROM (VALUES
    (1, 1, 1, 'new', true, 0.1, 1.5, '2020-01-01'), (1, 2, 2, 'it''s 100%', true, 0.1, 1.5, NULL),
    (2, 1, 9, 'lost', false, 0.5, 2, '2020-01-02'), (2, 1, NULL, NULL, NULL, NULL, NULL, NULL),
    (NULL, 1, 9, ' new', true, 0.1, 3, NULL), (NULL, 1, 1, 'new', true, 0.1, 1.5, NULL)
    ) AS v(id, line, buyer, state, paid, rate, price, day)"""
PEOPLE = "SELECT * FROM (VALUES (1, 1), (2, 1), (NULL, NULL)) AS v(id, boss)"


def accepted(column, *values):
    return {"kind": "accepted_values", "columns": column, "values": values}


def refers(columns, to, to_columns):
    return {"kind": "relationships", "columns": columns, "to": to, "to_columns": to_columns}


def custom(sql):
    return {"kind": "custom_sql", "sql": sql}


FAILURES = [
    ({"kind": "unique", "columns": "id"}, 2),
    ({"kind": "unique", "columns": ["id", "line"]}, 1),
    ({"kind": "unique", "columns": "day"}, 0),
    ({"kind": "not_null", "columns": "line"}, 0),
    ({"kind": "not_null", "columns": ["id", "buyer id"]}, 3),
    (accepted("state", "new", "it's 100%"), 2),
    (accepted("state", "new", " new", "lost", "it's 100%", "\\'); DROP TABLE people; --"), 0),
    (accepted("paid", True), 1),
    (accepted("price", 1.5, 2, -1), 1),
    (accepted("rate", 0.1), 1),
    (accepted("day", "2020-01-01"), 1),
    (refers("Buyer Id", "public.people", "id"), 2),
    (refers(["id", "line"], "people", ["id", "boss"]), 1),
    (refers("line", "Orders", "id"), 0),
    (custom('SELECT * FROM public."Orders" WHERE price > 1.5; -- dear'), 2),
    (custom("SELECT public.people.id FROM public.people WHERE People.boss IS NULL"), 1),
    (custom("WITH people AS (SELECT id FROM people WHERE id = 1) SELECT * FROM people"), 1),
    (custom('SELECT o.id FROM "Orders" o JOIN people p ON p.id = o.id WHERE p.id = 2'), 2),
    (custom("SELECT id FROM people EXCEPT SELECT boss FROM people"), 1),
    (custom("SELECT 1 FROM \"Orders\" WHERE state LIKE '%;%' OR length(state) > 8"), 1),
    (custom("SELECT day FROM \"Orders\" WHERE day > now() - interval '2 days'"), 0),
    (custom('SELECT id, count(*) FROM "Orders" GROUP BY 1 HAVING count(DISTINCT line) > 1'), 1),
]


def test_each_kind_counts_its_failures(either):
    either.put("Orders", ORDERS)
    either.put("people", PEOPLE)
    either.checks["tests"] = [
        {"table": "public.Orders", "name": f"case {n}", **test}
        for n, (test, _) in enumerate(FAILURES)
    ]
    results = either.run("test")["tests"].results
    assert [(each.name, each.message) for each in results if each.status == "error"] == []
    assert [(each.status, each.failures) for each in results] == [
        ("fail" if count else "pass", count) for _, count in FAILURES
    ]


def test_a_check_that_cannot_run_says_why_and_costs_no_other(either):
    either.put("Orders", ORDERS)
    cases = {
        "Did you mean 'state'": {"kind": "unique", "columns": "stat"},
        "not in the source": {"kind": "unique", "columns": "id", "table": "nowhere"},
        "not a number": accepted("id", "1) OR (true"),
        "add `to_columns`": refers("id", "Orders", []),
        "'pg_catalog.pg_roles' is not in": custom("SELECT * FROM pg_catalog.pg_roles"),
        "nope": custom('SELECT nope FROM "Orders"'),
        "": custom('SELECT 1 FROM "Orders" WHERE CAST(state AS INT) > 0'),
    }
    either.checks["tests"] = [
        *({"table": "Orders", "name": f"case {n}"} | t for n, t in enumerate(cases.values())),
        {"table": "orders", "kind": "not_null", "columns": "id", "severity": "warn"},
    ]
    *errors, last = either.run("test")["tests"].results
    for wanted, result in zip(cases, errors, strict=True):
        assert (result.status, wanted in result.message) == ("error", True), result
    assert "new" not in errors[-1].message
    assert (last.status, last.failures) == ("warn", 2)


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM people WHERE name = 'secret'",
        "SELECT 'secret'; SELECT 2",
        "SELECT 'secret'; COMMIT; DROP TABLE people",
        "WITH gone AS (DELETE FROM people RETURNING 'secret') SELECT * FROM gone",
        "WITH more AS (INSERT INTO people VALUES ('secret') RETURNING *) SELECT * FROM more",
        "SELECT 'secret' INTO copy FROM people",
        "SELECT 'secret' FROM people FOR UPDATE",
        "EXPLAIN ANALYZE SELECT 'secret'",
        "SELECT set_config('statement_timeout', 'secret', false)",
        "SELECT * FROM pg_catalog.\"pg_read_file\"('secret')",
        "SELECT ('secret'::text).pg_read_file",
        "SELECT query_to_xml('secret', true, true, '')",
        "SELECT E'secret\\''",
        "SELECT 'secret",
        "-- secret",
    ],
)
def test_custom_sql_is_one_query_that_only_reads(tmp_path, sql, caplog):
    shop = Shop(tmp_path, None, InDelta(tmp_path))
    shop.checks["tests"] = [{"table": "people", "name": "mine", **custom(sql)}]
    with pytest.raises(BadInput, match=r"connections\[0\].checks.tests\[0\].sql: ") as refusal:
        shop.save().load()
    assert "secret" not in str(refusal.value) + caplog.text


def test_the_database_itself_refuses_a_write_and_a_slow_query(shop):
    shop.put("people", PEOPLE)
    shop.source.run(
        "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM people RETURNING 1';"
        "CREATE FUNCTION nap() RETURNS bool LANGUAGE sql AS 'SELECT pg_sleep(30) IS NULL'"
    )
    shop.run("extract")
    shop.connection["timeout_seconds"] = 1
    shop.checks["tests"] = [
        {"table": "people", "name": name, **custom(f"SELECT 1 WHERE {name}() IS NULL")}
        for name in ("wipe", "nap")
    ]
    wipe, nap = shop.run("test")["tests"].results
    assert "read-only" in wipe.message
    assert "raise `timeout_seconds`" in nap.message
    assert shop.source.run("SELECT count(*) FROM people") == [(3,)]


@pytest.mark.parametrize(
    ("checks", "said"),
    [
        ({"tests": [{"table": "t", "kind": "unique"}]}, "needs `columns`"),
        ({"tests": [{"table": "t", **accepted("a", None)}]}, "needs no null"),
        ({"tests": [{"table": "t", **accepted("a", 1), "to": "u"}]}, "`to` is only for"),
        ({"tests": [{"table": "t", **accepted("a", v)} for v in "xy"]}, "a `name` of its own"),
        ({"tests": [{"table": "t", **refers("a", "u", ["a", "b"])}]}, "as many columns"),
        ({"freshness": [{"table": "t", "column": "a", "within": 30}]}, "such as `30 minutes`"),
        ({"fresh": []}, "Did you mean 'freshness'"),
    ],
)
def test_bad_settings_say_how_to_mend_them(tmp_path, checks, said):
    shop = Shop(tmp_path, None, InDelta(tmp_path))
    shop.checks |= checks
    with pytest.raises(BadInput, match=said):
        shop.save().load()


def test_only_a_connection_that_runs_queries_takes_checks(shop, tmp_path):
    shop.model["connections"] = [
        {"id": "db", "kind": "dbt", "path": str(tmp_path), "checks": {"sample_rows": 5}}
    ]
    with pytest.raises(BadInput, match="checks: only PostgreSQL and Delta"):
        shop.save().load()


def test_which_keys_are_tested(shop):
    shop.put("people", PEOPLE)
    shop.source.run(
        "CREATE TABLE orders (id int PRIMARY KEY, a int, b int, c int, UNIQUE (a, b));"
        "CREATE TABLE logs (id int PRIMARY KEY)"
    )
    shop.checks["test_keys_of"] = ["orders", "public.p*"]
    shop.checks["keys"] = [
        {"table": "orders", "primary": "c", "unique": [["b", "a"], ["a", "gone"], "c"]},
        {"table": "people", "primary": "id", "unique": ["boss"]},
        {"table": "dropped", "primary": "id"},
    ]
    checked = shop.run("test")["keys"]
    assert {(each.table[10:], each.name): each.failures for each in checked.results} == {
        ("orders", "primary key: unique on id"): 0,
        ("orders", "primary key: not_null on id"): 0,
        ("orders", "unique key: unique on a, b"): 0,
        ("orders", "unique key: unique on c"): 0,
        ("people", "primary key: unique on id"): 0,
        ("people", "primary key: not_null on id"): 1,
        ("people", "unique key: unique on boss"): 1,
    }
    assert {(each.table, each.columns): each.untested for each in checked.untested} == {
        ("dropped", ("id",)): keys.TABLE_GONE,
        ("db.public.logs", ("id",)): keys.NOT_CHOSEN,
        ("db.public.orders", ("c",)): keys.SUPERSEDED,
        ("db.public.orders", ("b", "a")): keys.REPEATED,
        ("db.public.orders", ("a", "gone")): keys.COLUMN_GONE,
    }


def test_a_kept_primary_key_that_lost_a_column_leaves_both_untested():
    table = findings.table("public.t", "code", keys=findings.keys("id"))
    found = keys.keys_of("t", table, [DeclaredKeys(table="t", primary="code")])
    assert [each.untested for each in found] == [keys.COLUMN_GONE, keys.SUPERSEDED_BY_BROKEN]


def test_freshness(either):
    moment = datetime.now(UTC) - timedelta(hours=2)
    plain = f"'{moment:%Y-%m-%d %H:%M:%S}'"
    either.put(
        "events",
        f"SELECT CAST({plain} AS TIMESTAMP) AS naive, CAST('{moment:%Y-%m-%d}' AS DATE) AS day,"
        f" now() - interval '2 hours' AS zoned, CAST({plain} AS TEXT) AS written,"
        " CAST(NULL AS TIMESTAMP) AS never, 5 AS n",
    )
    rule = {"table": "events", "within": "3h"}
    early = {"table": "events", "within": "90 minutes", "severity": "warn"}
    times = ("naive", "zoned", "written")
    either.checks["freshness"] = [
        *(each | {"column": column} for column in times for each in (rule, early)),
        rule | {"column": "day", "within": "2 days"},
        rule | {"column": "never"},
        rule | {"column": "n"},
    ]
    results = either.run("freshness")["freshness"].results
    assert [each.status for each in results] == ["pass", "warn"] * 3 + ["pass", "fail", "error"]
    assert results[1].message == "the newest value is older than 90 minutes"
