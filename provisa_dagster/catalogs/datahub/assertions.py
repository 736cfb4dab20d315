"""Each assertion of a snapshot as a custom assertion, and a result as its run event. Pure."""

from collections.abc import Iterator
from dataclasses import replace

from provisa_dagster.catalogs.datahub import shapes, urns
from provisa_dagster.catalogs.datahub.proposals import proposal
from provisa_dagster.catalogs.datahub.respelling import Found, Missing
from provisa_dagster.catalogs.datahub.shapes import stated
from provisa_dagster.catalogs.protocol import Body, Item
from provisa_dagster.catalogs.results import ASSERTION, NoMatch, Result, mentioned_by
from provisa_dagster.snapshot.types import Snapshot


def items(snapshot: Snapshot, names: urns.Urns) -> Iterator[Item]:
    for assertion in snapshot.assertions:
        urn, dataset = names.assertion(assertion), names.dataset_of(snapshot, assertion.table)
        aspects = {
            "assertionInfo": {
                "type": "CUSTOM",
                "description": assertion.name,
                "customAssertion": {"type": assertion.kind},
                "source": {"type": "EXTERNAL"},
                "customProperties": shapes.properties(
                    Check=assertion.check_id, Dimension=assertion.dimension
                ),
            },
            "dataPlatformInstance": {"platform": f"urn:li:dataPlatform:{urns.OUR_PLATFORM}"},
            "status": shapes.LIVE,
        }
        is_attached = snapshot.table_named[assertion.table].source in names.attach
        about = stated(dataset=dataset, column=assertion.column, attached=is_attached or None)
        body = {"urn": urn, "aspects": aspects, "about": about}
        yield Item(urn, ASSERTION, body, assertion.table, mentioned_by(assertion), after=(dataset,))


def subject(place: Found | Missing, column: str | None) -> Body:
    """The dataset and column, as the catalog spells them. Raises `NoMatch`."""
    if isinstance(place, Missing):
        raise NoMatch(place.reason)
    if column is None:
        return {"entity": place.urn}
    if (path := place.path_of(column)) is None:
        raise NoMatch(f"the dataset {place.urn} has no one column {column}")
    return {"entity": place.urn, "field": urns.field(place.urn, path)}


def placed(item: Item, place: Found | Missing) -> Item:
    """DataHub would take an assertion on a dataset that is not there, so this raises `NoMatch`."""
    aspects, info = item.body["aspects"], item.body["aspects"]["assertionInfo"]
    custom = info["customAssertion"] | subject(place, item.body["about"].get("column"))
    aspects = aspects | {"assertionInfo": info | {"customAssertion": custom}}
    return replace(item, body=item.body | {"aspects": aspects})


def check_of(item: Item) -> str:
    return str(item.body["aspects"]["assertionInfo"]["customProperties"]["provisaCheck"])


def run_event(result: Result, urn: str, dataset: str) -> Body:
    """DataHub stores it under the assertion and the time, so a repeat replaces the first."""
    metric = None if result.metric_value is None else str(result.metric_value)
    event = {
        "timestampMillis": result.epoch_millis,
        "runId": str(result.epoch_millis),
        "assertionUrn": urn,
        "asserteeUrn": dataset,
        "status": "COMPLETE",
        "result": stated(
            type="SUCCESS" if result.status == "pass" else "FAILURE",
            nativeResults=stated(status=result.status, metric=metric),
            externalUrl=result.link,
        ),
    }
    return proposal(urn, "assertionRunEvent", "UPSERT", "application/json", event)
