"""What is particular to Marquez, on the fake and on the real server."""

import uuid

import pytest

from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, TOTALS, Shop, column
from tests.publishing import about, warnings_of
from tests.servers.openlineage.view import their_facets
from tests.servers.view import Edge

QUALITY = their_facets(acme_quality={"score": 97})


def history(view):
    versions = {each["name"]: len(view.versions(each["name"])) for each in view.datasets()}
    runs = {job["name"]: [run["id"] for run in job["latestRuns"]] for job in view.jobs()}
    return view.event_count(), versions, runs


def publish_and_settle(marquez):
    """Publishes, and shows that one more publish finds nothing to send."""
    report = marquez.publish()
    before = history(marquez.view)
    marquez.publish()
    assert history(marquez.view) == before
    return report


def their_run(view, *, inputs=(), outputs=(), job="nightly"):
    view.emit(
        "RunEvent",
        eventType="COMPLETE",
        run={"runId": str(uuid.uuid4())},
        job=view.named(job),
        inputs=list(inputs),
        outputs=list(outputs),
    )


def test_the_provisa_demo_publishes_as_analyst(marquez, shared):
    marquez.model = {"includes": [str(shared("inputs/provisa-demo.yaml"))]}
    marquez.settings["metadata_export"]["targets"][0]["role"] = "analyst"
    publish_and_settle(marquez)
    tables = marquez.view.tables()
    assert len(tables) == 7
    assert sum(len(table.columns) for table in tables) == 59
    assert len(marquez.view.relationships()) == 3
    (pets,) = (table for table in tables if table.name.endswith(".pets"))
    assert "name" in marquez.columns(pets.name)
    assert "price" not in marquez.columns(pets.name)


def test_a_second_publish_adds_no_version_run_or_event_even_without_the_store(marquez):
    publish_and_settle(marquez)
    before = history(marquez.view)
    marquez.lose_store()
    marquez.publish()
    assert history(marquez.view) == before


def test_a_changed_description_is_one_event(marquez):
    marquez.publish()
    before = marquez.view.event_count()
    marquez.model.table(ORDERS)["description"] = "One row for each basket."
    marquez.publish()
    assert marquez.view.event_count() == before + 1


def test_owners_domain_product_and_junction_read_back(marquez):
    visits = marquez.model.add_table("visits", [column("who", "bigint"), column("at", "bigint")])
    marquez.model["relationships"].append(
        {
            "id": "shops_at",
            "source_table_id": "customers",
            "source_column": "id",
            "target_table_id": "stores",
            "target_column": "id",
            "cardinality": "one-to-many",
            "via_table": "visits",
            "via_source_column": "who",
            "via_target_column": "at",
        }
    )
    marquez.model["members"] = [{"id": "lead", "email": "lead@example.com", "roles": ["steward"]}]
    marquez.publish()
    facets = marquez.view.dataset(CUSTOMERS)["facets"]
    assert [(each["type"], each["name"]) for each in facets["ownership"]["owners"]] == [
        ("STEWARD", "user:sales-steward@example.com"),
        ("PRODUCT_OWNER", "role:steward"),
        ("PRODUCT_OWNER", "user:lead@example.com"),
    ]
    assert (facets["provisa_domain"]["id"], facets["provisa_product"]["id"]) == ("sales", "trade")
    (junction,) = facets["provisa_relationships"]["relationships"]
    assert (junction["kind"], junction["target"]) == ("junction", STORES)
    assert junction["via"] == {"table": visits, "sourceColumns": ["who"], "targetColumns": ["at"]}


@pytest.mark.parametrize("table", [STORES, TOTALS])
def test_what_others_added_survives_a_new_version(marquez, table):
    view = marquez.view
    first = marquez.model.table(table)["columns"][0]["name"]
    del marquez.model.column(table, first)["description"]
    marquez.publish()
    view.http.post(f"{view.path(table)}/fields/{first}/tags/checked", json={}).raise_for_status()
    ours, *rest = view.dataset(table)["facets"]["schema"]["fields"]
    view.change_facets(
        table,
        acme_quality={"score": 97},
        tags={"tags": [{"key": "gold", "value": "true", "source": "dbt"}]},
        schema={"fields": [ours | {"description": "Theirs."}, *rest]},
    )
    marquez.model.table(table)["columns"][1]["description"] = "This makes a new version."
    publish_and_settle(marquez)
    assert view.dataset(table)["facets"]["acme_quality"] == QUALITY["acme_quality"]
    held = marquez.table(table)
    assert "gold" in held.tags
    assert (held.column(first).description, held.column(first).tags) == ("Theirs.", ("CHECKED",))


def test_our_descriptions_go_when_the_model_drops_them(marquez):
    marquez.publish()
    del marquez.model.table(STORES)["description"]
    del marquez.model.column(STORES, "city")["description"]
    publish_and_settle(marquez)
    held = marquez.table(STORES)
    assert (held.description, held.column("city").description) == (None, None)


def test_a_dataset_that_another_producers_run_wrote_is_still_ours(marquez):
    marquez.publish()
    before = marquez.holdings()
    their_run(marquez.view, outputs=[marquez.view.named(STORES, QUALITY)])
    assert "provisa_mark" not in marquez.view.dataset(STORES)["facets"]
    marquez.lose_store()
    publish_and_settle(marquez)
    assert marquez.holdings() == before
    assert "acme_quality" in marquez.view.dataset(STORES)["facets"]
    their_run(marquez.view, outputs=[marquez.view.named(STORES)])
    marquez.lose_store()
    marquez.model.remove_table(STORES)
    marquez.publish()
    assert marquez.names() == marquez.due()
    assert "nightly" in [job["name"] for job in marquez.view.jobs()]


def test_a_description_that_another_producers_run_blanked_is_put_back(marquez):
    marquez.publish()
    seen = their_facets(schema={"fields": [{"name": "row_number", "type": "bigint"}]})
    their_run(marquez.view, inputs=[marquez.view.named(STORES, seen)])
    assert marquez.table(STORES).description is None
    publish_and_settle(marquez)
    assert marquez.table(STORES).description == "Our branches."


def test_our_run_leaves_its_inputs_as_they_were(marquez):
    del marquez.model.table(ORDERS)["description"]
    marquez.publish()
    marquez.view.edit_description(ORDERS, "A steward's words.")
    marquez.publish()
    before = [marquez.view.dataset(table) | {"updatedAt": None} for table in (CUSTOMERS, ORDERS)]
    totals = marquez.model.table(TOTALS)
    totals["view_sql"] = totals["view_sql"].replace("SUM", "MAX")
    publish_and_settle(marquez)
    after = [marquez.view.dataset(table) | {"updatedAt": None} for table in (CUSTOMERS, ORDERS)]
    assert after == before
    assert after[1]["description"] == "A steward's words."


def test_a_deleted_job_is_put_back_under_the_same_run(marquez):
    marquez.publish()
    (job,) = marquez.view.jobs()
    marquez.view.http.delete(f"{marquez.view.root}/jobs/{job['name']}").raise_for_status()
    assert marquez.view.jobs() == []
    publish_and_settle(marquez)
    (again,) = marquez.view.jobs()
    assert [run["id"] for run in again["latestRuns"]] == [job["latestRun"]["id"]]


def test_a_view_changed_and_changed_back_settles(marquez):
    marquez.publish()
    before = marquez.holdings()
    marquez.model.hide(TOTALS, "standing")
    publish_and_settle(marquez)
    marquez.model = Shop()
    publish_and_settle(marquez)
    assert marquez.holdings() == before


def test_another_producers_job_of_the_same_name_is_refused(marquez):
    their_run(marquez.view, job=f"provisa.view.{TOTALS}")
    theirs = marquez.view.jobs()
    assert "adopt" in about(marquez.try_publish().errors, TOTALS)[0]
    marquez.retire()
    assert marquez.view.jobs() == theirs


def test_a_retired_name_that_another_producer_took_is_theirs(marquez):
    marquez.publish()
    marquez.model.remove_table(STORES)
    marquez.publish()
    marquez.view.create_unmarked(STORES, "Made by another team.")
    assert not warnings_of(marquez.publish())
    marquez.model = Shop()
    assert "adopt" in about(marquez.try_publish().errors, STORES)[0]
    assert marquez.table(STORES).description == "Made by another team."


def test_a_returned_dataset_is_ours_although_its_newest_version_is_the_drop(marquez):
    marquez.publish()
    marquez.retire()
    marquez.publish()
    their_run(marquez.view, outputs=[marquez.view.named(STORES)])
    marquez.publish()
    assert marquez.table(STORES).description == "Our branches."


def test_a_withheld_dataset_is_empty_when_somebody_revives_it_and_is_hidden_again(marquez):
    marquez.publish()
    marquez.model.hide(CUSTOMERS)
    assert "cannot forget" in about(warnings_of(marquez.publish()), CUSTOMERS)[0]
    assert marquez.view.dataset(CUSTOMERS) is None
    their_run(marquez.view, inputs=[marquez.view.named(CUSTOMERS)])
    revived = marquez.view.dataset(CUSTOMERS)
    assert (revived["fields"], revived["lastLifecycleState"]) == ([], "DROP")
    assert not any(text in str(revived) for text in ("loyalty", "bought from us", "steward"))
    marquez.publish()
    assert marquez.view.dataset(CUSTOMERS) is None


def test_what_marquez_keeps_of_a_revoked_column_is_reported(marquez):
    marquez.publish()
    marquez.model.hide(CUSTOMERS, "loyalty_tier")
    warnings = warnings_of(publish_and_settle(marquez))
    assert "loyalty_tier" not in str(marquez.view.dataset(CUSTOMERS))
    assert "loyalty_tier" in str(marquez.view.versions(CUSTOMERS))
    assert "removed loyalty_tier, but Marquez cannot forget" in about(warnings, CUSTOMERS)[0]
    totals = marquez.view.dataset(TOTALS)
    assert "loyalty_tier" not in str(totals["facets"])
    assert "loyalty_tier" in str(totals["columnLineage"])
    assert any(f"{CUSTOMERS}.loyalty_tier → standing" in each for each in about(warnings, TOTALS))


def test_a_stewards_column_tag_lost_to_a_new_type_is_reported(marquez):
    marquez.publish()
    tagging = f"{marquez.view.path(STORES)}/fields/city/tags/checked"
    marquez.view.http.post(tagging, json={}).raise_for_status()
    marquez.model.column(STORES, "city")["data_type"] = "text"
    (warning,) = about(warnings_of(marquez.publish()), STORES)
    assert warning == "city changed type, so Marquez dropped its tags (CHECKED)"
    assert marquez.table(STORES).column("city").tags == ()
    assert marquez.view.http.post(tagging, json={}).status_code == 500  # so we cannot put it back


def test_a_lost_store_finds_tables_beyond_the_first_ten_rows(marquez):
    extra = [marquez.model.add_table(f"archive_{number:02}") for number in range(25)]
    marquez.publish()
    marquez.lose_store()
    for name in (extra[9], extra[-1], TOTALS):
        marquez.model.remove_table(name)
    marquez.publish()
    assert marquez.names() == marquez.due()
    assert marquez.view.jobs() == []


def test_names_too_long_for_marquez(marquez):
    long = "x" * 300
    source = marquez.model.add_table(long, [column(long)])
    marquez.model.table(TOTALS).update(
        view_sql=f"SELECT {long} AS buyer FROM public.{long}", columns=[column("buyer")]
    )
    publish_and_settle(marquez)
    assert marquez.names() == marquez.due()
    (edge,) = marquez.view.lineage()
    assert edge == Edge(edge.source_table, marquez.columns(source)[0], TOTALS, "buyer")
    marquez.lose_store()
    marquez.retire()
    assert marquez.view.datasets() == []


def test_requests_grow_with_the_tables_and_no_faster(faked):
    for number in range(96):
        faked.model.add_table(f"archive_{number}")
    listing = 1 + 10 + 1  # the check, ten pages of datasets and one of jobs
    faked.publish()
    assert len(faked.fake.requests) == listing + 2 * 100 + (4 + 2)
    faked.fake.forget_requests()
    faked.publish()
    assert len(faked.fake.requests) == listing + 100 + 2
    assert faked.fake.writes == []
