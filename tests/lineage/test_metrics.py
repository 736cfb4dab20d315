import pytest

from provisa_dagster.lineage.trace import Origin
from tests.lineage.tracing import run, summary

METRICS = {
    "total": "SUM(a.x)",
    "ratio": "metric('total') / NULLIF(SUM(b.z), 0)",
    "bare": "MAX(y)",
    "tiers": "COUNT(accounts.id)",
    "latest": "(SELECT MAX(a.z) FROM b AS a)",
    "ping": "metric('pong')",
    "pong": "1 + metric('ping')",
    "broken": "SUM(a.x 'secret' 1",
    "stale": "SUM(a.gone)",
}


@pytest.mark.parametrize(
    ("metric", "source", "expected"),
    [
        ("total", "a", "a.x"),
        ("total", "a AS renamed (p, q)", "a.x"),
        ("total", "b AS a", "a.x"),
        ("total", "c", "a.x"),
        ("total", "(SELECT y AS x FROM a) a", "a.y"),
        ("ratio", "a JOIN b USING (id)", "a.x+b.z"),
        ("bare", "a", "a.y"),
        ("tiers", "billing.accounts t", "billing.accounts.id"),
        ("latest", "a", "b.z"),
    ],
)
def test_a_metric_flows_from_the_table_it_names(metric, source, expected):
    result = run(f"SELECT METRIC('{metric}') AS v FROM {source}", **METRICS)
    assert (summary(result), result.problems) == (f"v={expected}", ())


def test_a_metric_adds_its_transforms_and_tables():
    result = run("SELECT round(metric('total')) AS v FROM c", **METRICS)
    assert result.outputs["v"] == (Origin("a", "x", ("ROUND", "SUM")),)
    assert result.tables == {"a", "c"}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("metric('secret')", "names no metric"),
        ("metric(x)", "names no metric"),
        ("metric()", "names no metric"),
        ("metric('ping')", "'ping' is defined in terms of itself"),
        ("metric('broken')", "In metric 'broken': The SQL cannot be parsed"),
        ("metric('stale')", "In metric 'stale': Column 'gone'"),
        ("metric('tiers')", "matches 2 tables"),
    ],
)
def test_a_bad_metric_costs_only_its_output(call, cause):
    result = run(f"SELECT {call} AS v, y FROM a", **METRICS)
    [problem] = result.problems
    assert summary(result) == "y=a.y"
    assert cause in problem
    assert "secret" not in problem


def test_metrics_that_double_at_each_level_are_read_once():
    metrics = {f"m{n}": f"metric('m{n - 1}') + metric('m{n - 1}')" for n in range(1, 60)}
    assert summary(run("SELECT metric('m59') AS v FROM a", m0="a.x", **metrics)) == "v=a.x"
