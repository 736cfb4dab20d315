"""The harvest job, with each connection's asset and schedules."""

import logging
from collections.abc import Iterator, Sequence

import dagster as dg

from provisa_dagster.assets.harvest import HARVEST_JOB, ConnectionAsset, dagster_name
from provisa_dagster.assets.requests import PRIORITY_TAG, TRIGGER_TAG, UNFINISHED, Trigger
from provisa_dagster.orgs.connection_outline import MOST_NAMED_CHECKS, ScheduleOutline
from provisa_dagster.orgs.outline import Outline

CONNECTION_TAG = "provisa/connection"
"""The instance file lets one run for each of its values leave the queue at a time."""
_log = logging.getLogger(__name__)


def harvest_definitions(outlines: Sequence[Outline]) -> dg.Definitions:
    connections = list(_connections(outlines))
    if not connections:
        return dg.Definitions()
    assets = [each.definition() for each in connections]
    job = dg.define_asset_job(
        HARVEST_JOB, selection=assets, description="Extracts, tests, profiles and checks freshness."
    )
    schedules = [schedule for each in connections for schedule in _schedules(each)]
    return dg.Definitions(assets=assets, jobs=[job], schedules=schedules)


def _connections(outlines: Sequence[Outline]) -> Iterator[ConnectionAsset]:
    """Every run loads every definition, so only so many tests get an asset check of their own."""
    listed = [(each.org, *entry) for each in outlines for entry in each.connections.items()]
    room = MOST_NAMED_CHECKS
    for org, name, outline in sorted(listed, key=lambda e: (len(e[2]["checks"]), e[0], e[1])):
        room -= len(outline["checks"])
        yield ConnectionAsset(org, name, outline if room >= 0 else {**outline, "checks": []})


def _schedules(asset: ConnectionAsset) -> Iterator[dg.ScheduleDefinition]:
    for number, schedule in enumerate(asset.outline["schedules"], 1):
        try:
            yield _schedule(asset, number, schedule)
        except dg.DagsterInvalidDefinitionError as error:  # or no org would have definitions
            _log.warning("%s of %s lacks a schedule: %s", asset.connection, asset.org, error)


def _schedule(asset: ConnectionAsset, number: int, when: ScheduleOutline) -> dg.ScheduleDefinition:
    name, tasks = dagster_name("harvest", asset.org, asset.connection, str(number)), when["tasks"]

    def harvest(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        own = dg.RunsFilter(statuses=UNFINISHED, tags={"dagster/schedule_name": name})
        if context.instance.get_run_ids(own, limit=1):
            return dg.SkipReason("This schedule's last run has not ended.")
        assets, checks = [asset.key] if "extract" in tasks else [], asset.checks_of(tasks)
        if not (assets or checks):
            return dg.SkipReason("Only the tables of PostgreSQL and Delta are checked.")
        return dg.RunRequest(
            asset_selection=assets,
            asset_check_keys=checks,
            tags={
                TRIGGER_TAG: Trigger.HARVEST.value,
                PRIORITY_TAG: "-2",
                CONNECTION_TAG: f"{asset.org}/{asset.connection}",
            },
        )

    return dg.ScheduleDefinition(
        name=name,
        description=f"The connection {asset.connection} of {asset.org}: {', '.join(tasks)}.",
        cron_schedule=when["cron"],
        execution_timezone=when["timezone"],
        job_name=HARVEST_JOB,
        execution_fn=harvest,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
