import pytest

from provisa_dagster.lineage.trace import Origin
from tests.lineage.tracing import run


@pytest.mark.parametrize(
    ("expression", "transforms"),
    [
        ("x", ""),
        ("((a.x))", ""),
        ("(a).x", ""),
        ("(SELECT x)", ""),
        ("coalesce(sum(x), 0)::int", "CAST COALESCE SUM"),
        ("x + 1 + x", "ADD"),
        ("-x * 2 / 3 - 1", "DIVIDE MULTIPLY NEGATE SUBTRACT"),
        ("CASE WHEN x IS NOT NULL THEN 'secret' END", "CASE IS NOT"),
        ("date_trunc('month', x)", "DATE_TRUNC"),
        ("to_char(x, 'secret')", "TO_CHAR"),
        ("pg_catalog.string_agg(DISTINCT x, ',' ORDER BY y)", "STRING_AGG"),
        ("sum(x) FILTER (WHERE y > 0) OVER (PARTITION BY id)", "SUM"),
        ("percentile_cont(0.5) WITHIN GROUP (ORDER BY x)", "PERCENTILE_CONT"),
        ("count(DISTINCT x)", "COUNT"),
        ("extract(year FROM x AT TIME ZONE 'UTC')", "AT_TIME_ZONE EXTRACT"),
        ("trim(LEADING FROM x) || 'secret'", "CONCAT TRIM"),
        ("x ->> 'secret'", "JSON_EXTRACT_PATH_TEXT"),
        ("x[1]", "SUBSCRIPT"),
        ("my_hash(value => x)", "MY_HASH"),
        ("x OPERATOR(secret.+) 1", "OPERATOR"),
    ],
)
def test_transforms_are_the_names_on_the_way(expression, transforms):
    result = run(f"SELECT {expression} AS v FROM a")
    assert result.outputs == {"v": (Origin("a", "x", tuple(transforms.split())),)}


def test_each_origin_has_only_its_own_transforms_across_levels():
    result = run("SELECT round(t + y) AS v FROM (SELECT sum(x) AS t, y FROM a GROUP BY y) s")
    assert result.outputs["v"] == (
        Origin("a", "x", ("ADD", "ROUND", "SUM")),
        Origin("a", "y", ("ADD", "ROUND")),
    )


def test_a_full_join_key_and_a_whole_row_are_no_plain_copies():
    result = run("SELECT id, s FROM a FULL JOIN (SELECT id FROM b) s USING (id)")
    assert {origin.transforms for origin in result.outputs["id"]} == {("COALESCE",)}
    assert result.outputs["s"] == (Origin("b", "id", ("ROW",)),)
