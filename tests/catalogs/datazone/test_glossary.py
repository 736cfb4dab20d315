"""Terms and their parents."""

from tests.conformance.shop import CUSTOMERS, STORES
from tests.publishing import about, succeeded, warnings_of


def relate(catalog, *relations):
    catalog.model["glossary_terms"][1]["edges"] = [{"rel_type": t, "to": to} for t, to in relations]


def parents(catalog):
    return set(catalog.view.term("city").get("termRelations", {}).get("isA", ()))


def test_kind_of_is_is_a_beside_a_stewards_parent_and_other_relations_are_named(catalog):
    relate(catalog, ("KIND_OF", "loyalty tier"), ("SYNONYM_OF", "loyalty tier"))
    assert "SYNONYM_OF loyalty tier" in about(warnings_of(catalog.publish()), "city")[0]
    view = catalog.view
    assert view.term("city")["shortDescription"] == "A large town."
    ours, theirs = view.term("loyalty tier")["id"], view.stewards_term("place")
    assert parents(catalog) == {ours}
    edit = {"termRelations": {"isA": [theirs]}, "longDescription": "Mine."}
    view.call("update_glossary_term", identifier=view.term("city")["id"], **edit)
    catalog.publish()
    assert parents(catalog) == {ours, theirs}
    assert view.term("city")["longDescription"].startswith("A large town.")
    relate(catalog)
    catalog.publish()
    assert parents(catalog) == {theirs}


def test_a_withheld_parent_is_unlinked_and_deleted(catalog):
    relate(catalog, ("KIND_OF", "loyalty tier"))
    catalog.publish()
    catalog.model.hide(CUSTOMERS, "loyalty_tier")
    catalog.publish()
    assert (catalog.view.terms(), parents(catalog)) == (["city"], set())


def test_a_term_in_a_stewards_use_is_disabled_and_emptied_if_withheld(catalog):
    catalog.publish()
    used = [term["id"] for term in catalog.view.glossary_terms()]
    catalog.view.revise(catalog.view.asset(STORES), glossaryTerms=used)
    catalog.model["glossary_terms"].pop()
    catalog.model.hide(CUSTOMERS, "loyalty_tier")
    report = catalog.try_publish()
    assert "disabled" in about(report.errors, "city")[0]
    assert "emptied" in about(warnings_of(report), "loyalty tier")[0]
    assert {term["status"] for term in catalog.view.glossary_terms()} == {"DISABLED"}
    assert "loyalty" not in catalog.text()
    assert catalog.view.asset(STORES)["glossaryTerms"] == used


def test_a_glossary_with_a_stewards_term_stays_enabled(catalog):
    catalog.publish()
    (glossary,) = catalog.view.glossaries()
    theirs = catalog.view.call(
        "create_glossary_term", glossaryIdentifier=glossary["id"], name="VAT"
    )
    (error,) = catalog.retire().errors
    assert "it has VAT" in error.message
    assert (catalog.view.terms(), catalog.view.glossaries()) == (["VAT"], [glossary])
    catalog.view.call("delete_glossary_term", identifier=theirs["id"])
    succeeded(catalog.retire())
    assert catalog.view.glossaries() == []


def test_parents_beyond_ten_are_named(catalog):
    names = [f"c{number:02d}" for number in range(11)]
    for name in names:
        catalog.model.table(STORES)["columns"].append({"name": name, "visible_to": ["*"]})
        catalog.model["glossary_terms"].append(
            {"name": name, "definition": "A code.", "domains": ["sales"]}
        )
    relate(catalog, *(("KIND_OF", name) for name in names))
    assert about(warnings_of(catalog.publish()), "city")[0].startswith("no isA to c10")
    assert len(parents(catalog)) == 10
