"""The aspects that we share with people who edit in DataHub."""

from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, TOTALS
from tests.publishing import about, succeeded, warnings_of
from tests.servers.datahub.steward import STAMP
from tests.servers.datahub.view import field_urn

ELSEWHERE = "urn:li:dataset:(urn:li:dataPlatform:kafka,sales.events,PROD)"


def only(catalog, entity):
    (urn,) = catalog.view.entities(entity)
    return urn


def test_an_unchanged_model_sends_no_write(datahub):
    datahub.publish()
    datahub.view.add_tag(STORES, "reviewed")
    datahub.view.add_owner(STORES, "retail-steward")
    datahub.lose_store()
    datahub.fake.forget_requests()
    datahub.publish()
    assert datahub.fake.writes == []


def test_hand_drawn_lineage_and_terms_outlast_ours(datahub):
    datahub.publish()
    view = datahub.view.urn_of(TOTALS)
    upstream = {"dataset": ELSEWHERE, "type": "TRANSFORMED"}
    edge = {
        "upstreamType": "FIELD_SET",
        "upstreams": [field_urn(ELSEWHERE, "total")],
        "downstreamType": "FIELD",
        "downstreams": [field_urn(view, "spent")],
    }
    term = {"urn": "urn:li:glossaryTerm:revenue"}
    datahub.view.append(view, "upstreamLineage", "upstreams", upstream)
    datahub.view.append(view, "upstreamLineage", "fineGrainedLineages", edge)
    datahub.view.append(view, "glossaryTerms", "terms", term, auditStamp=STAMP)
    datahub.lose_store()
    datahub.model.table(TOTALS)["view_sql"] = "SELECT 1 AS buyer, 'new' AS standing, 0 AS spent"
    datahub.publish()
    held = datahub.view.aspects(view)
    assert held["upstreamLineage"] == {"upstreams": [upstream], "fineGrainedLineages": [edge]}
    assert held["glossaryTerms"]["terms"] == [term]


def test_a_stewards_copy_of_our_tag_is_neither_doubled_nor_removed(datahub):
    datahub.publish()
    datahub.view.remove_tag(STORES, "audited")
    datahub.view.add_tag(STORES, f"{datahub.org_id}.tag.audited")
    datahub.publish()
    assert datahub.table(STORES).tags == ("audited",)
    datahub.model["tag_assignments"] = []
    datahub.publish()
    assert datahub.table(STORES).tags == ("audited",)


def test_a_changed_steward_replaces_only_our_owner(datahub):
    datahub.publish()
    datahub.view.add_owner(STORES, "retail-steward")
    datahub.model["domains"][0]["steward"] = "finance-steward@example.com"
    datahub.publish()
    assert sorted(datahub.table(STORES).owners) == [
        "finance-steward@example.com",
        "retail-steward",
        "steward",
    ]


def test_a_stewards_description_stays_in_front_and_is_reported(datahub):
    datahub.publish()
    datahub.view.edit_description(STORES, "Theirs.")
    assert "edited in DataHub" in about(warnings_of(datahub.publish()), STORES)[0]
    assert datahub.table(STORES).description == "Theirs."


def test_an_edit_between_our_read_and_our_write_survives(datahub, monkeypatch):
    datahub.publish()
    view = datahub.view.urn_of(TOTALS)
    upstream = {"dataset": ELSEWHERE, "type": "TRANSFORMED"}
    edits = [upstream]

    def is_write(request):  # the fake asks this just before it serves a request
        writing = request.path == "/aspects"
        if writing and edits and "upstreamLineage" in request.text:
            datahub.view.append(view, "upstreamLineage", "upstreams", edits.pop())
        return writing

    monkeypatch.setattr(datahub.fake, "is_write", is_write)
    datahub.model.hide(CUSTOMERS, "loyalty_tier")
    datahub.publish()
    assert datahub.fake.statuses[422] == 1
    assert upstream in datahub.view.aspects(view)["upstreamLineage"]["upstreams"]
    assert "loyalty" not in datahub.text()


def test_a_product_keeps_an_asset_and_a_property_that_a_steward_added(datahub):
    datahub.publish()
    urn = f"urn:li:dataProduct:{datahub.org_id}.trade"
    held = datahub.view.aspects(urn)["dataProductProperties"]["customProperties"]
    asset, properties = {"destinationUrn": ELSEWHERE}, held | {"costCentre": "7"}
    datahub.view.append(urn, "dataProductProperties", "assets", asset, customProperties=properties)
    datahub.model.hide(CUSTOMERS)
    datahub.publish()
    assert dict(datahub.view.products())["trade"] == {ORDERS, TOTALS, "sales.events"}
    product = datahub.view.aspects(urn)["dataProductProperties"]
    assert product["customProperties"]["costCentre"] == "7"


def test_a_product_never_takes_in_another_teams_dataset(datahub):
    datahub.view.create_unmarked(ORDERS, "Theirs.")
    assert ORDERS in about(warnings_of(datahub.try_publish()), "trade")[0]
    assert dict(datahub.view.products())["trade"] == {CUSTOMERS, TOTALS}


def test_a_retired_domain_is_deleted_unless_others_use_it(datahub):
    datahub.publish()
    succeeded(datahub.retire())
    assert datahub.view.entities("domain") == {}
    datahub.publish()
    domain = only(datahub, "domain")
    datahub.view.put(ELSEWHERE, domains={"domains": [domain]})
    assert "not deleted" in about(warnings_of(succeeded(datahub.retire())), "sales")[0]
    assert datahub.view.aspects(domain)["domainProperties"]["name"] == "Retired"


def test_a_stale_search_hit_retires_nothing(datahub):
    datahub.publish()
    datahub.fake.indexed = datahub.fake.save()
    urn = datahub.view.urn_of(STORES)
    datahub.view.delete(urn)
    datahub.view.create_unmarked(STORES, "Theirs.")
    datahub.lose_store()
    datahub.model.remove_table(STORES)
    datahub.publish()
    assert datahub.view.aspects(urn) == {"datasetProperties": {"description": "Theirs."}}


def test_a_table_that_a_steward_soft_deleted_is_still_emptied_when_withheld(datahub):
    datahub.publish()
    datahub.view.put(datahub.view.urn_of(CUSTOMERS), status={"removed": True})
    datahub.lose_store()
    datahub.model.hide(CUSTOMERS)
    datahub.publish()
    assert "birth_year" not in datahub.text()


def test_a_class_term_comes_and_goes_beside_a_stewards_term(datahub):
    datahub.model.table(STORES)["alias"] = "branch"
    edges = [{"to": "city", "rel_type": "RELATED_TO"}]
    branch = {"name": "branch", "definition": "A shop.", "domains": ["*"], "edges": edges}
    datahub.model["glossary_terms"].append(branch)
    datahub.publish()
    urn = datahub.view.urn_of(STORES)
    (ours,) = datahub.view.aspects(urn)["glossaryTerms"]["terms"]
    info = datahub.view.aspects(ours["urn"])["glossaryTermInfo"]
    assert (info["name"], info["customProperties"]["provisaRole"]) == ("branch", "class")
    theirs = {"urn": "urn:li:glossaryTerm:retail"}
    datahub.view.append(urn, "glossaryTerms", "terms", theirs)
    datahub.model["glossary_terms"].remove(branch)
    datahub.publish()
    assert datahub.view.aspects(urn)["glossaryTerms"]["terms"] == [theirs]
