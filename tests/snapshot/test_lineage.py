import gc
import weakref

import pytest

from provisa_dagster.snapshot.build import build_snapshot
from provisa_dagster.snapshot.types import ColumnName, Edge
from provisa_dagster.snapshot.views import tracer_of
from tests.snapshot.models import (
    TODAY,
    column,
    columns_of,
    hidden,
    join,
    masked,
    printed,
    row_rule,
    table,
    view,
)

BASE = table("t", "a", "b", hidden("secret"))


def edges(scoped):
    def short(end):
        return f"{end.table.removeprefix('db.s.')}.{end.column}"

    return {(short(e.source), short(e.target)): e.transforms for e in scoped.snapshot.lineage}


def edge(source, target):
    return Edge(ColumnName("db.s.t", source), ColumnName("db.s.v", target), ("OLD",))


def unshareable(scoped, name):
    return scoped.snapshot.table_named[f"db.s.{name}"].unshareable


def test_an_edge_needs_both_ends_and_carries_only_its_own_functions(build):
    sql = "SELECT upper(a) || md5(secret) AS x, b AS secret_too FROM t WHERE b = 'secret'"
    scoped = build(BASE, view("v", sql, "X", hidden("secret_too")))
    assert edges(scoped) == {("t.a", "v.X"): ("CONCAT", "UPPER")}
    assert "secret" not in printed(scoped)


def test_a_withheld_view_is_not_bridged(build):
    middle = view("middle", "SELECT a FROM t", "a", product=False)
    assert edges(build(BASE, middle, view("v", "SELECT a FROM middle", "a"))) == {}


def test_only_unresolved_columns_keep_their_last_edges_and_those_are_scoped(build):
    last = [edge("b", "x"), edge("b", "y"), edge("secret", "y"), edge("dropped", "y")]
    sql = "SELECT a AS x, t.secret_typo AS y, t.secret_typo AS secret_too FROM t"
    scoped = build(BASE, view("v", sql, "x", "y", hidden("secret_too")), last_edges=last)
    assert edges(scoped) == {("t.a", "v.x"): (), ("t.b", "v.y"): ("OLD",)}
    [warning] = scoped.warnings
    assert warning.asset == "db.s.v"
    assert "worked out for y;" in warning.message
    assert "secret" not in printed(scoped)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT secret FROM (",
        "SELECT x FROM secret_place",
        "SELECT a AS secret, b AS secret FROM t",
        "SELECT metric('secret') AS x FROM t",
        "SELECT secret.x FROM t",
        "SELECT a FROM t",
    ],
)
def test_a_lineage_warning_repeats_nothing_of_the_sql(build, sql):
    scoped = build(BASE, view("v", sql, "x"), view("secret_view", sql, "x", product=False))
    assert [warning.asset for warning in scoped.warnings] == ["db.s.v"]
    assert "secret" not in printed(scoped)
    assert unshareable(scoped, "v") == "unresolved_lineage"


def metric_view(build, dimensions, filters=(), **more):
    spec = {"metrics": ["revenue"], "dimensions": dimensions, "filters": filters}
    return build(
        table("orders", "amount", "shop_id", "day"),
        table("shops", "id", "region_id", "size"),
        table("regions", "id", "area", "size"),
        table("elsewhere", "area"),
        table("v", "revenue", *dimensions, view_metrics=spec),
        metrics=[{"name": "revenue", "expression": "SUM(orders.amount)"}],
        relationships=[
            join("sold_in", "orders.shop_id", "shops.id"),
            join("lies_in", "shops.region_id", "regions.id"),
        ],
        **more,
    )


def test_a_metric_view_takes_each_dimension_from_the_nearest_joined_table(build):
    scoped = metric_view(build, ["day", "area", "size"], ["shops.size > 2 -- large"])
    assert edges(scoped) == {
        ("orders.amount", "v.revenue"): ("SUM",),
        ("orders.day", "v.day"): (),
        ("regions.area", "v.area"): (),
        ("shops.size", "v.size"): (),
    }
    assert (scoped.warnings, unshareable(scoped, "v")) == ((), None)


def test_a_metric_view_reads_the_tables_that_it_joins_through(build):
    scoped = metric_view(build, ["area"], rls_rules=[row_rule(table_id="shops")])
    assert unshareable(scoped, "v") == "row_rule"


def test_an_unknown_dimension_is_a_warning_and_no_guess(build):
    scoped = metric_view(build, ["colour"])
    assert list(edges(scoped)) == [("orders.amount", "v.revenue")]
    assert [warning.asset for warning in scoped.warnings] == ["db.s.v"]


def test_protection_is_followed_through_withheld_views(build):
    parts = [{"name": "ssn", "visible_to": ["boss"]}]
    tables = [
        table("t", "a", masked("m"), hidden("h"), column("j", object_fields=parts)),
        view("middle", "SELECT * FROM t", "a", "m", "h", "j", product=False),
        view("v", "SELECT * FROM middle", "a", "m", "h", "j"),
    ]
    scoped = build(*tables)
    assert {name: c.unshareable for name, c in columns_of(scoped, "t").items()} == {
        "a": None,
        "m": "masked",
        "j": "withheld_part",
    }
    reasons = [c.unshareable for c in columns_of(scoped, "v").values()]
    assert reasons == [None, *["derived_from_protected"] * 3]
    assert not any(c.unshareable for c in columns_of(build(*tables, role="boss"), "v").values())


@pytest.mark.parametrize(("role", "reason"), [("reader", "row_rule"), ("boss", None)])
def test_a_row_rule_on_any_table_read_makes_a_view_unshareable(build, role, reason):
    scoped = build(
        BASE,
        table("gate", "a", product=False),
        view("middle", "SELECT a FROM t WHERE EXISTS (SELECT 1 FROM gate)", "a", product=False),
        view("v", "SELECT a FROM middle", "a"),
        rls_rules=[row_rule(table_id="gate")],
        role=role,
    )
    assert (unshareable(scoped, "t"), unshareable(scoped, "v")) == (None, reason)


def test_views_that_read_each_other_are_unshareable(build):
    scoped = build(view("v", "SELECT a FROM w", "a"), view("w", "SELECT a FROM v", "a"))
    assert unshareable(scoped, "v") == unshareable(scoped, "w") == "unresolved_lineage"


def test_a_chain_of_views_may_be_deeper_than_the_stack(build):
    chain = [view(f"v{n}", f"SELECT a FROM v{n + 1}", "a") for n in range(1200)]
    scoped = build(*chain, table("v1200", masked("a")))
    assert columns_of(scoped, "v0")["a"].unshareable == "derived_from_protected"


def test_a_view_is_traced_once_and_the_model_is_not_kept_alive(load):
    model = load(BASE, view("v", "SELECT a FROM t", "a"))
    first = tracer_of(model).lineage(model.tables["db.s.v"])
    build_snapshot(model, "boss", today=TODAY)
    assert tracer_of(model).lineage(model.tables["db.s.v"]) is first
    alive = weakref.ref(model)
    del model
    gc.collect()
    assert alive() is None
