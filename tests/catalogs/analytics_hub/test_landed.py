"""Keys, descriptions and labels on landed tables."""

from collections import Counter

import pytest

from tests.conformance.shop import CUSTOMERS, MARKER, ORDERS, STORES, column
from tests.publishing import about, succeeded, warnings_of
from tests.servers.harness import ROLE

LANDED = "analytics_hub-landed"


@pytest.fixture(autouse=True)
def opted_in(project):
    project.target["landed"] = {"role": project.target.pop("role")}
    project.view.prepare(project.model)


def keys(project, table):
    held = project.landed(table).get("tableConstraints", {})
    parents = [key["referencedTable"]["tableId"] for key in held.get("foreignKeys", ())]
    return held.get("primaryKey", {}).get("columns"), [name.split("__")[-1] for name in parents]


def descriptions(table):
    return {field["name"]: field.get("description") for field in table["schema"]["fields"]}


def test_tables_in_a_product_or_not_get_their_keys_descriptions_and_labels_once(project):
    del project.model.table(STORES)["product_id"]
    assert sorted(Counter(project.writes_of_a_publish()).values()) == [1, 1, 2]
    assert keys(project, ORDERS) == (["id"], ["customers"])
    stores = project.landed(STORES)
    assert stores["description"] == "Our branches."
    assert stores["labels"]["provisa_governance_audited"] == "true"
    assert descriptions(project.landed(CUSTOMERS))["loyalty_tier"] == "Gold, silver or bronze."
    assert descriptions(project.landed(CUSTOMERS))[f"{MARKER}_salary"] is None
    assert project.writes_of_a_publish() == []


def test_a_column_tag_is_reported_as_withheld_by_both_targets(project):
    project.target["role"] = ROLE
    sharing, landed = project.publish().targets
    for target in (sharing, landed):
        assert sorted(about(target.warnings, f"{CUSTOMERS}.loyalty_tier")) == [
            f"its tag {tag} is withheld, since BigQuery has no labels on columns"
            for tag in ("audited", "pii")
        ]
    assert "pii" not in project.fake.received_text()


def test_what_the_role_loses_is_taken_off_and_a_referenced_key_can_change(project):
    project.publish()
    project.model.hide(CUSTOMERS, "loyalty_tier")
    project.model.hide(STORES)
    project.model.column(CUSTOMERS, "email")["is_primary_key"] = True
    project.model.column(ORDERS, "buyer_id")["is_primary_key"] = True
    project.publish()
    assert descriptions(project.landed(CUSTOMERS))["loyalty_tier"] is None
    assert not {"description", "labels", "tableConstraints"} & set(project.landed(STORES))
    assert keys(project, CUSTOMERS) == (["id", "email"], [])
    assert keys(project, ORDERS) == (["id", "buyer_id"], [])


def test_other_peoples_keys_labels_and_policy_tags_outlive_a_publish_and_a_retirement(project):
    del project.model.table(STORES)["description"]
    schema = project.landed(STORES)["schema"]
    schema["fields"][1]["policyTags"] = {"names": ["restricted"]}
    edits = {"description": "Theirs.", "labels": {"checked": "yes"}, "schema": schema}
    edits["tableConstraints"] = {"primaryKey": {"columns": ["city"]}}
    theirs = project.view.send("PATCH", project.landed_path(STORES), edits)
    assert "keeps its own primary key" in about(warnings_of(project.publish()), STORES)[0]
    succeeded(project.retire(LANDED))
    assert project.landed(STORES) | {"etag": theirs["etag"]} == theirs
    assert keys(project, ORDERS) == keys(project, CUSTOMERS) == (None, [])


def test_a_lost_store_still_finds_our_keys_and_labels(project):
    project.publish()
    project.lose_store()
    project.model["relationships"] = []
    project.publish()
    assert keys(project, ORDERS) == (["id"], [])
    project.lose_store()
    assert "descriptions" in about(warnings_of(succeeded(project.retire(LANDED))), STORES)[0]
    assert not {"labels", "tableConstraints"} & set(project.landed(ORDERS))


def test_what_bigquery_cannot_hold_is_named_and_costs_nothing_else(project):
    rates = project.model.add_table("rates", [column("rate", "double", is_primary_key=True)])
    project.model.column(rates, "rate")["description"] = "Long. " * 200
    placed_by = project.model["relationships"][0]
    project.model["relationships"].append(
        placed_by | {"id": "follows", "target_table_id": "orders"}
    )
    project.view.prepare(project.model)
    project.view.prepare = lambda model: None
    absent = project.model.add_table("returns")
    report = project.try_publish()
    assert [(each.asset, "land it" in each.message) for each in report.errors] == [(absent, True)]
    assert "to itself" in about(warnings_of(report), "follows")[0]
    said = " ".join(about(warnings_of(report), rates))
    assert "of type FLOAT" in said
    assert "cut to the 1,024 characters" in said
    assert len(descriptions(project.landed(rates))["rate"]) == 1_024
    assert keys(project, ORDERS) == (["id"], ["customers"])
