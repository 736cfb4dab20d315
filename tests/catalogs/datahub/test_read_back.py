"""Read-back, locks, owners and results, where DataHub has rules of its own."""

from dataclasses import replace

import pytest

from provisa_dagster.catalogs.results import Fate
from provisa_dagster.snapshot.types import Assertion
from tests.catalogs.datahub.test_attach import TABLES, attach, crawl, held, ingested
from tests.conformance.driver import Driver, result
from tests.conformance.shop import ORDERS, STORES, column
from tests.servers.datahub.steward import STAMP
from tests.servers.datahub.view import field_urn

FILLED = Assertion("filled", STORES, "city", "City is known", "not_null")
CITY = "[version=2.0].[type=string].CITY"


@pytest.fixture
def driver(datahub):
    return Driver(datahub)


@pytest.fixture
def attached(datahub):
    for table in TABLES:
        crawl(datahub, table, path=lambda name: f"[version=2.0].[type=string].{name.upper()}")
    return attach(datahub)


def tags(*names):
    return {"tags": [{"tag": f"urn:li:tag:{name}"} for name in names]}


def edited(catalog):
    aspects = held(catalog, STORES)
    fields = aspects.get("editableSchemaMetadata", {}).get("editableSchemaFieldInfo", ())
    texts = {each["fieldPath"].rpartition(".")[2]: each.get("description") for each in fields}
    return {"": aspects.get("editableDatasetProperties", {}).get("description"), **texts}


def test_a_columns_tags_are_united_from_every_place(attached, driver):
    view, urn = attached.view, ingested(STORES)
    schema = held(attached, STORES)["schemaMetadata"]
    city = schema["fields"][1]
    schema["fields"].append(
        city | {"fieldPath": f"{CITY}.[type=string].zip", "globalTags": tags("nested")}
    )
    city["globalTags"] = tags("crawled")
    view.put(urn, schemaMetadata=schema)
    view.edit_field(urn, CITY, globalTags=tags("edited", "deleted"))
    view.put(field_urn(urn, CITY), globalTags=tags("on-the-field"))
    view.put("urn:li:tag:deleted", status={"removed": True})
    driver.publish()
    columns = driver.read(STORES).columns
    assert columns["city"].tags == ("crawled", "edited", "nested", "on-the-field")
    assert columns["id"].tags == ()


def test_a_term_of_another_glossary_is_named_with_its_groups(datahub, driver):
    driver.publish()
    view, node, term = datahub.view, "urn:li:glossaryNode:7f", "urn:li:glossaryTerm:3a"
    view.put(node, glossaryNodeInfo={"name": "Classification", "definition": ""})
    info = {"name": "PII", "definition": "", "termSource": "INTERNAL", "parentNode": node}
    view.put(term, glossaryTermInfo=info)
    linked = {"terms": [{"urn": term}], "auditStamp": STAMP}
    view.edit_field(view.urn_of(STORES), "city", glossaryTerms=linked)
    assert driver.read(STORES).columns["city"].terms == ("Classification.PII",)


def test_owners_that_were_read_back_are_not_added_under_other_urns(datahub, driver):
    driver.publish()
    view, before = datahub.view, datahub.table(STORES).owners
    view.put("urn:li:corpuser:jo", corpUserInfo={"active": True, "email": "jo@example.com"})
    view.add_owner(STORES, "jo")
    group = {"owner": "urn:li:corpGroup:retail", "type": "BUSINESS_OWNER"}
    view.append(view.urn_of(STORES), "ownership", "owners", group)
    owners = driver.read(STORES).itself.owners
    assert owners == ("jo@example.com", "retail")
    datahub.model.table(STORES)["owners"] = list(owners)
    driver.publish()
    assert sorted(datahub.table(STORES).owners) == sorted([*before, "jo", "retail"])


def test_only_the_first_publish_after_a_lock_takes_an_edit_down(datahub, driver):
    driver.locked = {STORES}
    driver.publish()
    datahub.view.tag_column(STORES, "city", "reviewed")
    datahub.view.edit_column_description(STORES, "city", "The nearest one.")
    driver.locked = set()
    driver.publish()
    city = driver.read(STORES).columns["city"]
    assert (city.description, city.tags) == ("The city of the record.", ("reviewed",))
    datahub.view.edit_description(STORES, "Where we sell.")
    driver.publish()
    assert datahub.table(STORES).description == "Where we sell."


def test_a_lock_on_an_ingested_dataset_keeps_whatever_is_shown(attached, driver):
    attached.view.edit_field(ingested(STORES), CITY, description="The nearest one.")
    driver.locked = {STORES}
    assert not [each for each in driver.publish().warnings if each.asset == STORES]
    assert edited(attached) == {"": None, "CITY": "The nearest one.", "ID": "The id of the record."}
    assert driver.read(STORES).itself.description == "From the database."
    attached.model.hide(STORES, "id")
    driver.publish()
    assert "ID" not in edited(attached)
    driver.locked = set()
    driver.publish()
    assert edited(attached) == {"": "Our branches.", "CITY": "The city of the record."}


def test_an_ingested_dataset_has_the_tables_owners_until_it_is_withheld(attached, driver):
    attached.model.table(STORES)["owners"] = ["ana@example.com"]
    driver.publish()
    (entry,) = held(attached, STORES)["ownership"]["owners"]
    assert entry["owner"] == "urn:li:corpuser:ana@example.com"
    attached.model.hide(STORES)
    driver.publish()
    assert held(attached, STORES)["ownership"]["owners"] == []


def test_results_go_to_the_instance_that_the_source_is_attached_to(attached, driver):
    attached.model.table(STORES)["columns"].append(column("opened"))
    driver.assertions = [FILLED, lacking := replace(FILLED, check_id="dated", column="opened")]
    assert any("check dated is left out" in each.message for each in driver.publish().warnings)
    fates = driver.push(result(FILLED, "warn", metric_value=0), result(lacking, "fail"))
    assert fates == [Fate.DELIVERED, Fate.UNMATCHED]
    ((urn, aspects),) = attached.view.entities("assertion").items()
    assert aspects["assertionInfo"]["customAssertion"]["field"] == field_urn(ingested(STORES), CITY)
    (event,) = attached.view.run_events(urn)
    assert event["asserteeUrn"] == ingested(STORES)
    assert event["result"] == {
        "type": "FAILURE",
        "nativeResults": {"status": "warn", "metric": "0"},
    }


def test_results_travel_together_and_a_refused_one_holds_back_no_other(datahub, driver):
    driver.assertions = [FILLED, other := replace(FILLED, table=ORDERS, column=None)]
    driver.publish()
    datahub.fake.forget_requests()
    driver.push(*(result(FILLED, "pass", run) for run in range(50)))
    assert len(datahub.fake.writes) == 1
    datahub.fake.faults.refuse_writes = "orders"
    fates = driver.push(result(other, "pass"), result(FILLED, "fail", 50))
    assert fates == [Fate.REFUSED, Fate.DELIVERED]
    assert sorted(len(each.runs) for each in datahub.view.assertions()) == [0, 51]
