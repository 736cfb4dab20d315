"""Terms in the Unified Catalog, and in the Data Map's glossary."""

import pytest

from tests.catalogs.purview.conftest import named, told
from tests.conformance.shop import CUSTOMERS, ORDERS, STORES
from tests.publishing import warnings_of
from tests.servers.purview.entra import OWNER, user_id
from tests.servers.purview.unified import domain_id


def term(name, domains=("sales",), **edges):
    stated = [{"to": to, "rel_type": relation} for relation, to in edges.items()]
    return {"name": name, "definition": f"A {name}.", "domains": list(domains), "edges": stated}


@pytest.fixture
def glossary(purview):
    purview.model["domains"] += [{"id": "finance"}, {"id": "absent"}]
    purview.model["glossary_terms"] += [
        term("customer", ["*"], RELATED_TO="city"),
        term("store", RELATED_TO="city"),
        term("kiosk", KIND_OF="store"),
        term("branch", SYNONYM_OF="store"),
        term("cost centre", ["sales", "finance", "absent"], KIND_OF="store"),
    ]
    return purview


def related(trial, name):
    names = {each["id"]: each["name"] for each in trial.view.ours("terms")}
    links = trial.view.links("terms", named(trial, "terms", name), "terms")
    return sorted((names[each["entityId"]], each["relationshipType"]) for each in links)


def classic(trial, name):
    (found,) = (each for each in trial.view.glossary_terms() if each["name"] == name)
    return found


def test_terms_land_with_their_domains_parents_relations_and_tables(glossary):
    assert "no owner" in told(warnings_of(glossary.publish()), "cost centre")
    store, centre = named(glossary, "terms", "store"), named(glossary, "terms", "cost centre")
    assert (store["domain"], store["status"]) == (domain_id("sales"), "PUBLISHED")
    assert [each["id"] for each in store["contacts"]["owner"]] == [user_id(OWNER)]
    assert named(glossary, "terms", "kiosk")["parentId"] == store["id"]
    assert (centre["domain"], centre.get("parentId")) == (domain_id("finance"), None)
    assert related(glossary, "store") == [
        ("branch", "Synonym"),
        ("city", "Related"),
        ("cost centre", "Related"),
    ]
    assert glossary.view.assets("terms", store) == [STORES]
    assert [each["displayText"] for each in classic(glossary, "store")["synonyms"]] == ["branch"]
    assert "provisaRole=class" in classic(glossary, "store")["usage"]

    glossary.lose_store()
    glossary.fake.forget_requests()
    glossary.publish()
    assert [each.path for each in glossary.fake.writes] == []


def test_a_withheld_parent_goes_and_so_does_a_dropped_relation(glossary):
    glossary.model["glossary_terms"][4]["edges"].append({"to": "customer", "rel_type": "PART_OF"})
    glossary.model["glossary_terms"][2]["edges"] = [{"to": "loyalty tier", "rel_type": "PART_OF"}]
    glossary.publish()
    glossary.model["glossary_terms"][2]["edges"] = [{"to": "kiosk", "rel_type": "SYNONYM_OF"}]
    glossary.model["glossary_terms"][4]["edges"][1]["to"] = "loyalty tier"
    glossary.model.hide(STORES)
    glossary.publish()
    assert "a store." not in glossary.text()
    assert "parentId" not in named(glossary, "terms", "kiosk")
    assert related(glossary, "customer") == [("kiosk", "Synonym")]
    assert "seeAlso" not in classic(glossary, "customer")


def test_a_stewards_assignment_and_usage_stay_when_ours_goes(purview):
    purview.publish()
    city = classic(purview, "city")
    path = f"/glossary/terms/{city['guid']}/assignedEntities"
    purview.view.call("POST", path, json=[{"guid": purview.table(ORDERS).id}])
    edited = city | {"usage": f"On receipts. {city['usage']}"}
    purview.view.call("PUT", f"/glossary/term/{city['guid']}", json=edited)
    purview.model.column(STORES, "city")["alias"] = "town"
    purview.model.column(CUSTOMERS, "birth_year")["alias"] = "city"
    purview.model["glossary_terms"][1]["definition"] = "A very large town."
    purview.publish()
    assigned = sorted(each["displayText"] for each in purview.view.call("GET", path))
    assert assigned == ["birth_year", "orders"]
    assert classic(purview, "city")["usage"].startswith("On receipts.\n[provisaOrg=")


def test_links_to_assets_that_a_tenant_refuses_are_only_a_warning(glossary):
    glossary.fake.links_terms_to_assets = False
    glossary.fake.faults.refuse_writes = "assignedEntities"
    warnings = told(warnings_of(glossary.publish()), "store")
    assert "not linked to 1 of its tables" in warnings
    assert "not assigned in the Data Map" in warnings
    assert named(glossary, "terms", "store")["status"] == "PUBLISHED"


def test_a_curated_tenant_is_told_which_setting_suits_it(purview):
    purview.fake.is_curated = True
    errors = purview.try_publish().errors
    assert "`glossary: unified_catalog`" in told(errors, f"{purview.org_id} (Provisa)")
    purview.configure(glossary="unified_catalog")
    purview.publish()
    assert sorted(each["name"] for each in purview.view.ours("terms")) == ["city", "loyalty tier"]


@pytest.mark.parametrize("moment", ["/relationship/guid/", '"relationshipGuid"'])
def test_a_term_is_retired_although_its_table_goes_at_that_moment(purview, monkeypatch, moment):
    del purview.model["glossary_terms"][0]
    purview.publish()
    fake, serve = purview.fake, purview.fake._call_route
    stores = fake.state.get(purview.table(STORES).id)

    def serve_after_deleting(request):
        if moment in request.text:
            fake.state.delete(stores)
        return serve(request)

    purview.model["glossary_terms"].clear()
    monkeypatch.setattr(fake, "_call_route", serve_after_deleting)
    purview.publish()
    assert not stores.active
    assert purview.view.terms() == []


def test_what_a_retirement_leaves_behind_is_said_to_be_in_purview(purview):
    purview.publish()
    path = f"/glossary/terms/{classic(purview, 'city')['guid']}/assignedEntities"
    purview.view.call("POST", path, json=[{"guid": purview.table(ORDERS).id}])
    purview.model["glossary_terms"].clear()
    purview.model.hide(STORES)
    warnings = warnings_of(purview.publish())
    assert "Purview's audit log" in told(warnings, STORES)
    assert "its name stays in Purview" in told(warnings, "city")
    assert [each.message for each in warnings if "Atlas" in each.message] == []
