"""Asking for a run of the publish job, and finding the runs that were asked for."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any

import dagster as dg

from provisa_dagster.assets.catalogs import PUBLISH_OP, catalog_key
from provisa_dagster.assets.snapshot import SNAPSHOT_KEY

TRIGGER_TAG = "provisa/trigger"
PRIORITY_TAG = "dagster/priority"
ORG_TAG = "dagster/partition"
UNFINISHED = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]


class Trigger(StrEnum):
    """The instance file limits how many background runs go at once, by these values."""

    MANUAL = "manual"
    CHANGE = "change"
    RETRY = "retry"
    RECONCILE = "reconcile"
    QUALITY = "quality"
    HARVEST = "harvest"


# A run launched in the UI has priority 0.
_PRIORITY = {Trigger.MANUAL: 2, Trigger.CHANGE: 1, Trigger.RETRY: -1, Trigger.RECONCILE: -2}


def run_request(
    org: str,
    catalogs: Iterable[str],
    trigger: Trigger,
    tags: Mapping[str, str] | None = None,
    config: Mapping[str, Any] | None = None,
) -> dg.RunRequest:
    return dg.RunRequest(
        partition_key=org,
        asset_selection=[SNAPSHOT_KEY, *map(catalog_key, catalogs)],
        run_config={"ops": {PUBLISH_OP: {"config": config}}} if config else None,
        tags={
            TRIGGER_TAG: trigger.value,
            PRIORITY_TAG: str(_PRIORITY[trigger]),
            **(tags or {}),
        },
    )


def unfinished_runs(
    instance: dg.DagsterInstance, org: str, triggers: Iterable[Trigger]
) -> list[dg.DagsterRun]:
    tags: dict[str, str | list[str]] = {ORG_TAG: org, TRIGGER_TAG: [t.value for t in triggers]}
    return list(instance.get_runs(dg.RunsFilter(statuses=UNFINISHED, tags=tags)))
