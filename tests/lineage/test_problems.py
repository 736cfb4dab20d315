"""What cannot be resolved is left out and explained. The rest is kept, and no SQL is repeated."""

import logging

import pytest

from tests.lineage.tracing import run, summary


@pytest.mark.parametrize(
    ("sql", "kept", "cause"),
    [
        ("SELECT x, y + gone AS v FROM a", "x=a.x", "Column 'gone' near line 1, column 18"),
        ("SELECT x, y + gone AS v FROM a", "x=a.x", "No lineage for 'v'"),
        ("SELECT public.'secret'(x) FROM a", "", "A text follows a dot"),
        ("SELECT x FROM a WHERE gone", "x=a.x", "Column 'gone'"),
        ("SELECT x AS v, v + 1 AS w FROM a", "v=a.x", "Column 'v'"),
        ("SELECT id, x FROM a, b", "x=a.x", "matches 2 columns"),
        ('SELECT "EMAIL", name FROM people', "name=crm.People.Name", "matches 2 columns"),
        ("SELECT a.x, t.y FROM a t", "y=a.y", "'a' is not in FROM"),
        ("SELECT b.z, j.x FROM (a CROSS JOIN b) j", "x=a.x", "'b' is not in FROM"),
        ("SELECT v, y FROM a, (SELECT x AS v) s", "y=a.y", "Column 'x'"),
        ("SELECT accounts.id FROM crm.accounts, billing.accounts", "", "several FROM items"),
        ("SELECT tier, 1 AS one FROM accounts", "one=", "matches 2 tables"),
        ("SELECT x, q, n.y FROM a, nope n", "x=a.x", "'nope' is not in the model"),
        ("SELECT name, p.name AS n FROM people p, nope", "n=crm.People.Name", "'nope'"),
        ("SELECT * FROM nope, a", "id=a.id x=a.x y=a.y", "'nope'"),
        ("SELECT (SELECT x FROM nope) AS v, y FROM a", "y=a.y", "'nope'"),
        ("SELECT to_jsonb(s) FROM (SELECT * FROM a, nope) s", "", "'nope'"),
        ("SELECT id, x FROM a FULL JOIN nope USING (id)", "x=a.x", "'nope'"),
        ("SELECT x, a.y FROM a NATURAL FULL JOIN nope", "y=a.y", "NATURAL JOIN"),
        ("SELECT * FROM (SELECT x, n.*, y FROM a, nope n) s (p, q)", "p=a.x", "'nope'"),
        ("SELECT x, y FROM a UNION SELECT z, n.* FROM b, nope n", "x=a.x+b.z", "'nope'"),
        ("SELECT x, y FROM a UNION SELECT z FROM b", "", "differ in their number of columns"),
        ("SELECT p FROM a t (p, q, r, s)", "", "4 names for 3 columns"),
        ("SELECT a.id, b.id, x FROM a, b", "x=a.x", "2 outputs are named 'id'"),
        ("SELECT x + 1, x + 2, y FROM a", "y=a.y", "2 outputs are named '?column?'"),
        ("SELECT x, t.v FROM a, crosstab('secret') t (v int)", "x=a.x", "function 'crosstab'"),
        ("SELECT z, r.* FROM b, jsonb_populate_record(NULL::t, doc) r", "z=b.z", "behind a *"),
        ("SELECT (x).*, y FROM a", "y=a.y", "before .*"),
        ("SELECT ((array_agg(a))[1]).x FROM a", "", "computed row"),
        ("SELECT p FROM unnest(ARRAY(SELECT a FROM a)) u (p, q)", "", "whole rows"),
        ("SELECT * EXCEPT (x) FROM a", "", "no EXCEPT"),
        ("SELECT *", "", "no FROM"),
        ("SELECT x, $1 AS v FROM a", "x=a.x", "parameter"),
        ("SELECT x FROM a ORDER BY 2", "x=a.x", "no known output"),
        ("WITH RECURSIVE t AS (TABLE t) TABLE t", "", "circular"),
        ("WITH RECURSIVE t AS (TABLE a UNION TABLE u), u AS (TABLE t) TABLE u", "", "circular"),
        ('SELECT x, y = "secret" AS v FROM a', "x=a.x", "The quoted name near line 1"),
        ("SELECT x FROM 'secret'", "", "not in the model"),
        ("SELECT gone AS 'secret' FROM a", "", "Column 'gone'"),
        ("SELECT x\nFROM a WHERE 'secret' = = 1", "", "cannot be parsed near line 2"),
        ("SELECT 'secret FROM a", "", "unclosed"),
        ("", "", "0 statements"),
        ("-- secret", "", "0 statements"),
        ("SELECT x FROM a; SELECT 'secret'", "", "2 statements"),
        ("UPDATE a SET x = 'secret'", "", "not a query"),
        ("EXPLAIN SELECT 'secret'", "", "The SQL"),
        ("CREATE secret THING", "", "not a query"),
        ("WITH t AS (DELETE FROM a RETURNING x) TABLE t", "", "not a query"),
        ("SELECT x INTO t FROM a", "", "no PostgreSQL view"),
        ("SELECT * FROM a PIVOT (sum(x) FOR y IN ('secret'))", "", "PIVOT"),
        ("SELECT x FROM a |> SELECT x", "", "|>"),
    ],
)
def test_problem(sql, kept, cause, caplog):
    caplog.set_level(logging.DEBUG)
    result = run(sql)
    assert summary(result) == kept
    assert cause in " ".join(result.problems)
    assert "secret" not in repr(result) + caplog.text


def test_other_users_of_sqlglot_keep_its_log(caplog):
    run("CREATE secret THING")
    logging.getLogger("sqlglot").warning("theirs")
    assert caplog.messages == ["theirs"]


def test_many_problems_are_cut_short():
    result = run(f"SELECT {', '.join(f'gone{n}' for n in range(50))} FROM a")
    assert result.problems[20:] == ("and 30 more",)
