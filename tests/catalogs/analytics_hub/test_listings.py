"""Listings, their exchange, and who can read a product's views."""

import pytest

from provisa_dagster.cli.main import main
from provisa_dagster.problems import BadInput
from tests.conformance.shop import CUSTOMERS, STORES
from tests.publishing import about, succeeded, warnings_of
from tests.servers.google.fake import ACCOUNT
from tests.servers.harness import ROLE


def test_a_product_is_listed_with_its_link_and_a_second_publish_writes_nothing(project):
    project.settings["catalogs"][0]["provider"] = "bigquery_dataplex"
    project.target["landed"] = {"role": ROLE}
    project.model.table(STORES)["alias"] = "branches"
    assert project.writes_of_a_publish()
    trade = project.listings()["trade"]
    assert trade["displayName"] == "Trade"
    assert trade["primaryContact"] == "sales-steward@example.com"
    assert "/data-products?product=trade>)" in trade["documentation"]
    assert trade["bigqueryDataset"]["dataset"].endswith(f"/{project.org_id}_trade")
    assert project.view.send("GET", project.view.view_of(STORES))["friendlyName"] == "branches"
    assert project.view.datasets()[f"{project.org_id}_trade"]["access"] == [
        {"role": "OWNER", "specialGroup": "projectOwners"},
        {"role": "OWNER", "userByEmail": ACCOUNT},
    ]
    assert project.writes_of_a_publish() == []
    project.lose_store()
    assert project.writes_of_a_publish() == []


def test_a_draft_never_goes_live_and_a_product_that_becomes_one_is_taken_down(project):
    trade, outlets = project.model["data_products"]
    trade["publish"] = False
    for purpose in ("At first.", "After an update."):
        trade["purpose"] = purpose
        assert "draft" in about(warnings_of(project.publish()), "trade")[0]
        assert list(project.listings()) == project.authorized() == ["outlets"]
    trade["publish"], outlets["publish"] = True, False
    project.lose_store()
    project.publish()
    assert list(project.listings()) == project.authorized() == ["trade"]


def test_a_listing_fits_its_limits_and_is_put_back_when_it_differs(project):
    project.model["data_products"][0].update(
        name="Trade (EU), o'clock " + "é" * 40, purpose="売" * 900, support_contact="#sales"
    )
    assert len(about(warnings_of(project.publish()), "trade")) == 3
    listed = project.listings()["trade"]
    assert listed["displayName"] == "Trade EU o clock " + "é" * 23
    assert (listed["description"], "売" * 900 in listed["documentation"]) == ("売" * 666, True)
    held = project.fake.state.listings[project.org_id][f"{project.org_id}_trade"]
    held.update(displayName="Edited", requestAccess="access@example.com")
    project.publish()
    assert project.listings()["trade"] == listed | {"requestAccess": "access@example.com"}


def test_other_peoples_access_outlives_throttling_a_race_and_a_retirement(project):
    project.view.prepare(project.model)
    path = f"datasets/org_{project.org_id}_export"
    theirs = [{"role": "READER", "userByEmail": "a@example.com", "condition": {"expression": "x"}}]
    project.view.send("PATCH", path, {"access": theirs})
    late = {"role": "READER", "groupByEmail": "finance@example.com"}

    def get_in_between(resource):
        if resource.get("access") == theirs:
            resource.update(access=[*theirs, late], etag="newer")

    project.fake.before_patch, project.fake.throttled = get_in_between, 2
    project.publish()
    assert project.authorized() == ["outlets", "trade"]
    assert {403, 412} <= set(project.fake.statuses)
    project.lose_store()
    succeeded(project.retire())
    assert project.view.send("GET", path, accessPolicyVersion=3)["access"] == [*theirs, late]
    assert project.listings() == project.view.datasets() == {}


def test_a_dataset_that_is_not_wholly_ours_is_never_listed(project):
    project.view.prepare(project.model)
    project.view.create_unmarked("shop-db.public.orders", "Theirs.")
    reference = {"datasetId": f"{project.org_id}_trade"}
    theirs = project.view.send("POST", "datasets", {"datasetReference": reference})
    project.target["adopt"] = True
    errors = project.try_publish().errors
    assert "also holds orders" in about(errors, "outlets")[0]
    assert "is not ours" in about(errors, "trade")[0]
    assert project.view.datasets()[reference["datasetId"]] == theirs
    assert (project.listings(), project.authorized()) == ({}, [])


def test_a_public_exchange_needs_consent_and_the_listings_leave_the_former_one(project):
    project.publish()
    public = {"displayName": "Open", "discoveryType": "DISCOVERY_TYPE_PUBLIC"}
    project.view.send("POST", project.view.exchanges, public, dataExchangeId="open")
    project.configure(exchange="open")
    assert "is public" in project.check()["analytics_hub"].warnings[0]
    assert "allow_public_exchange" in about(project.try_publish().errors, "trade")[0]
    assert project.view.listings("open") == {}
    project.target["allow_public_exchange"] = True
    project.publish()
    assert (len(project.view.listings("open")), project.listings()) == (2, {})


def test_a_missing_table_and_unauthorized_export_views_are_named(project):
    project.view.prepare(project.model)
    project.view.prepare = lambda model: None
    absent = project.model.add_table("returns")
    project.view.send("PATCH", f"datasets/org_{project.org_id}_replicas", {"access": []})
    report = project.try_publish()
    assert "land it" in about(report.errors, absent)[0]
    assert "subscribers get no rows until" in about(warnings_of(report), "trade")[0]
    assert sorted(project.listings()) == ["outlets", "trade"]


def test_a_stewards_column_description_outlives_a_new_query(project):
    del project.model.column(CUSTOMERS, "id")["description"]
    project.publish()
    path = project.view.view_of(CUSTOMERS)
    schema = project.view.send("GET", path)["schema"]
    schema["fields"][0]["description"] = "Theirs."
    project.view.send("PATCH", path, {"schema": schema})
    project.model.hide(CUSTOMERS, "email")
    project.publish()
    assert project.table(CUSTOMERS).column("id").description == "Theirs."


@pytest.mark.parametrize(
    ("settings", "said"),
    [({"gcp_location": "us"}, "across locations"), ({"gcp_project": "1234"}, "project's id")],
)
def test_settings_that_cannot_work_are_refused(project, settings, said):
    project.configure(**settings)
    with pytest.raises(BadInput, match=said):
        project.plan()


def test_each_command_works_on_a_project_where_nobody_prepared_anything(project, capfd):
    def run(command, *arguments):
        assert main([command, project.org().model, "--org", project.org_id, *arguments]) == 0
        return capfd.readouterr().out

    run("validate")
    script = run("plan", "--sql")
    assert script.count("CREATE OR REPLACE VIEW") == 3
    assert "-- Create the listing" in script
    assert project.fake.requests == []
    run("check")
    run("publish")
    assert sorted(project.listings()) == ["outlets", "trade"]
    url = project.settings.pop("federation_engine_url")
    project.model.hide(STORES, "city")
    assert run("plan", "--sql").count("CREATE OR REPLACE VIEW `acme-data`.") == 1
    project.settings["federation_engine_url"] = url
    run("retire", "--catalog", "analytics_hub", "--yes")
    assert project.listings() == project.view.datasets() == {}
