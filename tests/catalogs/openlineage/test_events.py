"""What goes over the wire is valid OpenLineage."""

import json

import pytest
from jsonschema import Draft202012Validator, ValidationError
from referencing import Registry, Resource

from provisa_dagster.snapshot.types import Assertion
from tests.conformance.driver import Driver, result
from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, TOTALS
from tests.make_model import make_model


@pytest.fixture(scope="module")
def validate(shared):
    formats = Draft202012Validator.FORMAT_CHECKER
    assert {"uri", "date-time", "uuid"} <= formats.checkers.keys(), "format extras are missing"
    files = shared("schemas/openlineage").rglob("*.json")
    schemas = {each["$id"]: each for each in (json.loads(file.read_bytes()) for file in files)}
    registry = Registry().with_resources(
        (url, Resource.from_contents(schema)) for url, schema in schemas.items()
    )

    def against(url, value):
        validator = Draft202012Validator({"$ref": url}, registry=registry, format_checker=formats)
        validator.validate(value)

    def validate_event(event):
        against(event["schemaURL"].partition("#")[0], event)
        against(event["schemaURL"], event)
        holders = [event[key] for key in ("dataset", "run", "job") if key in event]
        for holder in [*holders, *event.get("inputs", ()), *event.get("outputs", ())]:
            for key, facet in (holder["facets"] | holder.get("inputFacets", {})).items():
                # The schema of a job's `documentation` is not among those at hand.
                if not (key.startswith("provisa_") or "DocumentationJob" in facet["_schemaURL"]):
                    assert key in schemas[facet["_schemaURL"].partition("#")[0]]["properties"]
                    against(facet["_schemaURL"], facet)

    return validate_event


def events(fake):
    return [request.json() for request in fake.requests if request.method == "POST"]


def test_the_events_of_a_publish_and_a_retirement_are_valid(faked, validate):
    faked.model = make_model(20, 3)
    faked.publish()
    faked.retire()
    sent = events(faked.fake)
    assert {event.get("eventType") for event in sent} == {None, "START", "COMPLETE"}
    for event in sent:
        validate(event)


def test_merged_and_dropped_datasets_are_valid(faked, validate):
    faked.publish()
    faked.view.add_owner(ORDERS, "retail-steward")
    faked.model.table(ORDERS)["description"] = "One row for each basket."
    faked.model.remove_table(STORES)
    faked.fake.forget_requests()
    faked.publish()
    assert [event["dataset"]["name"] for event in events(faked.fake)] == [ORDERS, STORES]
    for event in events(faked.fake):
        validate(event)


def test_the_events_of_results_and_of_a_locked_table_are_valid(faked, validate):
    driver = Driver(faked)
    driver.locked = {STORES, TOTALS}
    driver.assertions = [check := Assertion("filled", STORES, "city", "City is known", "not_null")]
    driver.publish()
    driver.push(result(check, "fail", metric_value=0.5), result(check, "warn", 1))
    sent = events(faked.fake)
    assert [x.get("eventType") for x in sent[-5:]] == [None, "START", "FAIL", "START", "COMPLETE"]
    assert '"keep"' not in json.dumps(sent)
    for event in sent:
        validate(event)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda event: event.update(eventTime="2030-01-31T12:00:00"),
        lambda event: event["dataset"]["facets"]["documentation"].pop("description"),
        lambda event: event["dataset"]["facets"]["dataSource"].update(uri="not a URI"),
        lambda event: event["dataset"]["facets"]["provisa_domain"].pop("_producer"),
    ],
)
def test_the_validator_notices_a_spoilt_event(faked, validate, spoil):
    faked.publish()
    event = events(faked.fake)[0]
    spoil(event)
    with pytest.raises(ValidationError):
        validate(event)


def test_a_table_is_one_event_and_a_view_adds_a_run_with_both_forms_of_lineage(faked):
    faked.publish()
    *datasets, start, complete = events(faked.fake)
    assert sorted(event["dataset"]["name"] for event in datasets) == faked.due()
    assert (start["eventType"], complete["eventType"]) == ("START", "COMPLETE")
    assert start["run"]["runId"] == complete["run"]["runId"]
    assert [each["name"] for each in complete["inputs"]] == [CUSTOMERS, ORDERS]
    lineage = complete["outputs"][0]["facets"]["columnLineage"]["fields"]
    assert {column: each["transformationType"] for column, each in lineage.items()} == {
        "buyer": "IDENTITY",
        "standing": "TRANSFORMATION",
        "spent": "AGGREGATION",
    }
    assert lineage["spent"]["transformationDescription"] == "SUM"
    assert lineage["spent"]["inputFields"] == [
        {
            "namespace": faked.org_id,
            "name": ORDERS,
            "field": "amount",
            "transformations": [{"type": "DIRECT", "subtype": "AGGREGATION", "description": "SUM"}],
        }
    ]


def test_the_run_id_follows_the_definition_and_nothing_else(faked):
    def run_id():
        items = faked.plan()["targets"][0]["items"]
        (run,) = (item["body"]["run"] for item in items if item["kind"] == "lineage")
        return run["runId"]

    first = run_id()
    faked.model.table(TOTALS)["description"] = "Spending by buyer."
    faked.model.column(ORDERS, "id")["data_type"] = "integer"
    assert run_id() == first
    faked.model.column(ORDERS, "amount")["data_type"] = "decimal"
    second = run_id()
    view = faked.model.table(TOTALS)
    view["view_sql"] = view["view_sql"].replace("SUM", "MAX")
    assert len({first, second, run_id()}) == 3
