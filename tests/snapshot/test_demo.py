import json
from collections import Counter

import pytest

from provisa_dagster.snapshot.build import build_snapshot
from provisa_dagster.snapshot.document import snapshot_document
from tests.snapshot.models import TODAY, printed


@pytest.fixture
def expected(shared):
    return json.loads(shared("inputs/provisa-demo.expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def demo(shared, load_text):
    return load_text(json.dumps({"includes": [str(shared("inputs/provisa-demo.yaml"))]}))


@pytest.fixture
def as_admin(demo):
    return build_snapshot(demo, "org_admin", today=TODAY).snapshot


def test_tables_and_their_groupings(as_admin, expected):
    assert {s.id: s.type for s in as_admin.sources} == expected["sources"]
    assert {
        d.id: {"steward": d.steward, "pending": d.pending, "uri": d.uri} for d in as_admin.domains
    } == expected["domains"]
    assert {
        t.name: {
            "domain": t.domain,
            "alias": t.alias,
            "uri": t.uri,
            "primary_key": [c.name for c in t.columns if c.primary_key],
            "columns": {c.name: c.data_type for c in t.columns},
        }
        for t in as_admin.tables
    } == expected["tables"]
    assert as_admin.product_named.keys() == expected["data_products"].keys()
    for product in as_admin.products:
        wanted = expected["data_products"][product.id]
        assert sorted(product.members) == sorted(wanted["members"])
        assert product.owner_role == "org_admin"
        for key in ("name", "domain", "publish", "uri", "documentation_url"):
            assert getattr(product, key) == wanted[key]


def test_relationships_through_an_unpublished_junction_are_withheld(as_admin, expected):
    disputed = next(each["ids"] for each in expected["disputed"] if "ids" in each)
    assert {r.id: (r.source, r.target, r.uri) for r in as_admin.relationships} == {
        r["id"]: (r["source"], r["target"], r["uri"])
        for r in expected["relationships"]
        if r["id"] not in disputed
    }


def test_signals_tags_and_checks(as_admin, expected):
    [wanted] = expected["governance_signals"]
    [signal] = snapshot_document(as_admin)["signals"]
    assert {key: signal[key] for key in wanted} == wanted
    tags = {(t.name, tag.label) for t in as_admin.tables for tag in t.tags} | {
        (f"{t.name}.{c.name}", tag.label)
        for t in as_admin.tables
        for c in t.columns
        for tag in c.tags
    }
    assert tags == {(each["asset"], each["tag"]) for each in expected["tags"]}
    assert Counter(
        (".".join(filter(None, (c.table, c.column))), c.checker, c.type, c.results_table)
        for c in as_admin.checks
    ) == Counter(
        (c["asset"], c["checker"], c["type"], c["results_table"]) for c in expected["assertions"]
    )
    assert all(check.body is not None for check in as_admin.checks)


def test_glossary(as_admin, expected):
    assert {
        term.name: [f"{each.table}.{each.column}" for each in term.columns]
        for term in as_admin.terms
    } == expected["glossary_terms"]
    edges = [[term.name, r.type, r.to] for term in as_admin.terms for r in term.relations]
    assert sorted(edges) == sorted(expected["glossary_edges"])


def test_the_analyst_gets_neither_the_price_nor_the_ssn(demo):
    scoped = build_snapshot(demo, "analyst", today=TODAY)
    snapshot = scoped.snapshot
    assert len(snapshot.tables) == 7
    assert sum(len(table.columns) for table in snapshot.tables) == 59
    assert (len(snapshot.relationships), len(snapshot.signals), len(snapshot.checks)) == (3, 0, 8)
    assert '"price"' not in printed(scoped)
    assert "ssn" not in printed(scoped)
