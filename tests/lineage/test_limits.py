import sys

import pytest

from tests.lineage.tracing import TABLES, run, summary

WIDE = {**TABLES, "wide": [f"c{n}" for n in range(1500)]}


def nest(opening, core, closing, depth):
    return opening * depth + core + closing * depth


def cte_chain(body, length):
    steps = "".join(f", t{n + 1} AS ({body.format(f't{n}')})" for n in range(length))
    return f"WITH t0 AS (SELECT x FROM a){steps} TABLE t{length}"


LARGE = {
    "sum": f"SELECT {' + '.join(['x'] * 2000)} AS x FROM a",
    "union": " UNION ALL ".join(["SELECT x FROM a"] * 1000),
    "joins": "SELECT a.x FROM a " + " ".join(f"JOIN b t{n} USING (id)" for n in range(100)),
    "calls": f"SELECT {nest('replace(', 'x', ', 1, 2)', 100)} AS x FROM a",
    "cases": f"SELECT {nest('CASE WHEN true THEN 1 ELSE ', 'x', ' END', 100)} FROM a",
    "subqueries": nest("SELECT x FROM (", "SELECT x FROM a", ") t", 100),
    "scalar subqueries": nest("SELECT (", "SELECT x", ") FROM a", 100),
    "ctes read twice": cte_chain("SELECT l.x + r.x AS x FROM {0} l, {0} r", 200),
}
EXCESSIVE = {
    "length": ("SELECT x FROM a" + " " * 250_000, "longer than 250,000 characters"),
    "nesting": (f"SELECT {nest('(', '1', ')', 101)}", "more than 100 deep"),
    "prefix chain": (f"SELECT {'NOT ' * 5000} true", "nested too deeply"),
    "field chain": (f"SELECT (x){'.f' * 5000} FROM a", "nested too deeply"),
    "backtracking arrays": (f"SELECT {nest('ARRAY[', '1', ']', 50)}", "too intricate"),
    "backtracking joins": ("SELECT 1 FROM a " + "JOIN a " * 50, "too intricate"),
    "doubling width": (cte_chain("SELECT * FROM {0} l, {0} r", 50), "more than 1,600 columns"),
    "rows times columns": (f"SELECT {'to_jsonb(wide), ' * 1000} 1 FROM wide", "2,000,000 steps"),
    "sort keys": (f"SELECT * FROM wide ORDER BY {'1, ' * 12_000} 1", "2,000,000 steps"),
    "statements": ("SHOW x;" * 20_000, "20000 statements"),
    "nested recursion": (
        nest("WITH RECURSIVE t AS ((", "SELECT x FROM a", ") UNION TABLE t) TABLE t", 40),
        "2,000,000 steps",
    ),
}


@pytest.mark.parametrize("name", LARGE)
def test_a_large_query_resolves(name):
    result = run(LARGE[name])
    assert (summary(result), result.problems) == ("x=a.x", ())


@pytest.mark.parametrize("name", EXCESSIVE)
def test_an_excessive_query_is_refused(name):
    sql, cause = EXCESSIVE[name]
    recursion_limit = sys.getrecursionlimit()
    result = run(sql, WIDE)
    assert not result.outputs
    assert cause in result.problems[0]
    assert sys.getrecursionlimit() == recursion_limit
