"""Health in Prometheus's text format. No message is in it, so it names nothing withheld."""

from collections.abc import Callable, Iterator, Sequence

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from provisa_dagster.health.status import ActivityStatus, OrgStatus

_LABELS = ("org", "catalog", "provider", "activity")
_OF_AN_ACTIVITY: dict[str, tuple[str, Callable[[ActivityStatus], float | None]]] = {
    "provisa_catalog_failing": (
        "1 if the last attempt failed.",
        lambda each: each.standing is not None and each.standing.failing,
    ),
    "provisa_catalog_failing_since_timestamp_seconds": (
        "When the present run of failures began.",
        lambda each: each.standing.failing_since if each.standing else None,
    ),
    "provisa_catalog_last_success_timestamp_seconds": (
        "When it last succeeded; 0 if it never has.",
        lambda each: (each.standing.last_success or 0) if each.standing else 0,
    ),
    "provisa_catalog_unmatched": (
        "Tables and columns that the catalog has no match for.",
        lambda each: (each.standing.unmatched or 0) if each.standing else 0,
    ),
    "provisa_catalog_results_waiting": (
        "Quality results that the catalog is owed.",
        lambda each: each.waiting,
    ),
}
_OF_AN_ORG: dict[str, tuple[str, Callable[[OrgStatus], bool]]] = {
    "provisa_org_broken": (
        "1 if the org's model or settings do not load.",
        lambda org: org.problem is not None,
    ),
    "provisa_webhook_failing": (
        "1 if the last call of the webhook failed.",
        lambda org: org.webhook is not None and org.webhook.failing,
    ),
}


def exposition(orgs: Sequence[OrgStatus], *, daemon_alive: bool) -> bytes:
    return generate_latest(_Gauges(orgs, daemon_alive))


class _Gauges(Collector):
    def __init__(self, orgs: Sequence[OrgStatus], daemon_alive: bool) -> None:
        self._orgs = orgs
        self._daemon_alive = daemon_alive

    def collect(self) -> Iterator[GaugeMetricFamily]:
        for name, (meaning, read) in _OF_AN_ACTIVITY.items():
            family = GaugeMetricFamily(name, meaning, labels=_LABELS)
            for org in self._orgs:
                for each in org.activities:
                    if (value := read(each)) is not None:
                        labels = (org.org, each.catalog, each.provider, each.activity.value)
                        family.add_metric(labels, float(value))
            yield family
        for name, (meaning, holds) in _OF_AN_ORG.items():
            family = GaugeMetricFamily(name, meaning, labels=["org"])
            for org in self._orgs:
                family.add_metric([org.org], float(holds(org)))
            yield family
        meaning = "1 while Dagster's daemon is watching. Without it, nothing is attempted."
        yield GaugeMetricFamily("provisa_daemon_up", meaning, float(self._daemon_alive))
