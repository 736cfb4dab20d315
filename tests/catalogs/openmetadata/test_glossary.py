"""Groups, hierarchy, synonyms, related terms and assignments."""

from dataclasses import replace

import pytest

from provisa_dagster.catalogs.openmetadata.glossary_items import glossary_items
from provisa_dagster.catalogs.openmetadata.names import Naming
from provisa_dagster.snapshot.types import Snapshot, Term, TermRelation
from tests.catalogs.openmetadata.conftest import with_either_token
from tests.conformance.shop import CUSTOMERS, ORDERS, STORES
from tests.servers.openmetadata.view import parts


def relate(catalog, **relations):
    """Give the term `city` these relations, by type."""
    edges = [{"to": to, "rel_type": kind} for kind, to in relations.items()]
    catalog.model["glossary_terms"][1]["edges"] = edges
    catalog.publish()


def terms(catalog):
    listed = catalog.view.api.listed("glossaryTerms", fields="relatedTerms,extension")
    return {term["name"]: term for term in listed}


def related(catalog, name):
    held = terms(catalog)
    ids = {each["term"]["id"] for each in held[name]["relatedTerms"]}
    return sorted(other for other, term in held.items() if term["id"] in ids)


def terms_on(holder):
    return [parts(x["tagFQN"])[1:] for x in holder["tags"] if x["source"] == "Glossary"]


@with_either_token
def test_a_term_moves_with_its_id_and_everyones_labels(catalog, steward):
    catalog.publish()
    city = terms(catalog)["city"]
    assert city["extension"] == {"provisaRole": "property"}
    assert terms_on(catalog.view.entity(STORES)["columns"][1]) == [["Properties", "city"]]
    steward.label(catalog.view.entity(ORDERS), "", city["fullyQualifiedName"], "Glossary")

    relate(catalog, KIND_OF="loyalty tier")
    moved = [["Properties", "loyalty tier", "city"]]
    assert terms(catalog)["city"]["id"] == city["id"]
    assert terms_on(catalog.view.entity(STORES)["columns"][1]) == moved
    assert terms_on(catalog.view.entity(ORDERS)) == moved

    catalog.model.hide(CUSTOMERS, "loyalty_tier")
    catalog.publish()
    assert "loyalty" not in catalog.text()
    assert terms_on(catalog.view.entity(ORDERS)) == [["Properties", "city"]]


@pytest.mark.parametrize("store", ["kept", "lost"])
def test_our_synonyms_and_related_terms_go_and_a_stewards_stay(catalog, steward, store):
    relate(catalog, SYNONYM_OF="loyalty tier", RELATED_TO="loyalty tier")
    glossary = f"provisa_{catalog.org_id}"
    town = steward.put("glossaryTerms", name="town", glossary=glossary, description="Theirs.")
    link = {"relationType": "relatedTo", "term": {"id": town["id"], "type": "glossaryTerm"}}
    steward.patch("glossaryTerms", terms(catalog)["city"], "/relatedTerms/-", link)
    steward.patch("glossaryTerms", terms(catalog)["city"], "/synonyms/-", "metropolis")
    catalog.fake.forget_requests()
    catalog.publish()
    assert catalog.fake.writes == []
    assert terms(catalog)["city"]["synonyms"] == ["loyalty tier", "metropolis"]
    assert related(catalog, "city") == ["loyalty tier", "town"]
    assert related(catalog, "loyalty tier") == ["city"]

    if store == "lost":
        catalog.lose_store()
    relate(catalog)
    assert terms(catalog)["city"]["synonyms"] == ["metropolis"]
    assert (related(catalog, "city"), related(catalog, "loyalty tier")) == (["town"], [])


def test_a_second_parent_is_a_related_term_and_a_groups_name_is_not_reused():
    place = Term("place", "", "Somewhere.", "concept")
    kinds = (TermRelation("KIND_OF", "place"), TermRelation("KIND_OF", "classes"))
    stated = (place, replace(place, name="classes"), replace(place, name="city", relations=kinds))
    items = glossary_items(Snapshot("acme", "reader", terms=stated), Naming("acme", {}))
    assert {item.key: item.needs for item in items} == {
        "glossary:provisa_acme": (),
        "term_group:concepts": ("glossary:provisa_acme",),
        "term:place": ("term_group:concepts",),
        "term:classes (term)": ("term_group:concepts",),
        "term:city": ("term:place",),
        'term_relation:["term:city", "term:classes (term)"]': ("term:city", "term:classes (term)"),
    }
