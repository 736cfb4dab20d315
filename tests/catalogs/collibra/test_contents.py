"""What lands where, beyond what the conformance suite reads."""

from provisa_dagster.catalogs.collibra import names
from provisa_dagster.catalogs.collibra import vocabulary as words
from provisa_dagster.catalogs.collibra.marks import Mark
from tests.conformance.shop import CUSTOMERS


def linked(view, relation, *types):
    return [(a["name"], b["name"]) for a, b in view.pairs(relation, view.assets(*types))]


def test_the_hierarchy_transforms_and_details_are_held(tenant):
    view = tenant.view
    tenant.publish()
    assert (
        linked(view, words.HAS_SCHEMA, words.DATABASE, words.SCHEMA).count(
            ("shop-db", "shop-db>public")
        )
        == 1
    )
    assert len(linked(view, words.CONTAINS_TABLE, words.SCHEMA, words.TABLE, words.VIEW)) == 4
    standing = view.asset("__derived__>views>order_totals>standing(column)")["id"]
    assert view.values(words.TRANSFORMS)[standing] == [f"{CUSTOMERS}.loyalty_tier: UPPER"]
    assert view.values(words.POSITION)[standing] == [2]
    (details,) = view.values(words.DETAILS)[view.asset("trade")["id"]]
    assert "\nVersion: 1.0.0\nStatus: active\n" in details


def test_terms_have_their_role_and_relations_down_to_none(tenant):
    view = tenant.view
    tier, city = tenant.model["glossary_terms"]
    tier["edges"] = [{"to": "city", "rel_type": kind} for kind in ("KIND_OF", "PART_OF")]
    city["edges"] = [
        {"to": "loyalty tier", "rel_type": kind} for kind in ("SYNONYM_OF", "REPLACES")
    ]
    tenant.publish()
    relations = (words.SPECIALIZES, words.GROUPS, words.SYNONYM, words.RELATED)
    from_tier, from_city = [("loyalty tier", "city")], [("city", "loyalty tier")]
    assert [linked(view, r, words.TERM) for r in relations] == [from_tier, *[from_city] * 3]
    held = view.asset("city")
    assert (held["domain"]["name"], held["status"]["name"]) == ("Provisa Glossary", "Accepted")
    assert view.values(words.TERM_ROLE)[held["id"]] == ["property"]
    assert "REPLACES: loyalty tier" in view.values(words.RELATIONSHIPS)[held["id"]][0]
    tier["edges"] = city["edges"] = []
    tenant.publish()
    assert [linked(view, r, words.TERM) for r in relations] == [[]] * 4


def test_names_stay_apart_and_within_the_limits():
    paths = [("a>b", "c"), ("a", "b>c"), ("a%3Eb", "c"), ("a", "c"), ("a", "c "), ("a", "c\n")]
    paths += [("a" * 3000, "b"), ("a" * 3000, "c")]
    spelt = {names.path(*parts).strip() for parts in paths}
    assert len(spelt) == len(paths)
    assert max(map(len, spelt)) <= 2000
    assert max(len(names.product_domain("d" * 300)), len(names.tag("t" * 300))) <= 255
    assert names.tag("機密") != names.tag("公開")


def test_a_mark_holds_no_markup_and_other_text_is_no_mark():
    mark = Mark("acme", "acme", "table:a>b", "<a&b>", mentions=("table:a.b",))
    assert not set(mark.text()) & set("<>&")
    assert Mark.read(mark.text()) == mark
    assert [Mark.read(text) for text in ("", "[]", "{}", '{"org": "acme"}')] == [None] * 4
