"""The job that pushes quality results to one target, and the sensor that starts it."""

import time
from collections.abc import Callable, Sequence
from functools import cache

import dagster as dg

from provisa_dagster.assets.requests import PRIORITY_TAG, TRIGGER_TAG, Trigger
from provisa_dagster.orgs.outline import Outline, stored_outlines
from provisa_dagster.orgs.served import served_loader
from provisa_dagster.problems import BadInput, OutOfReach
from provisa_dagster.quality.due import due_catalogs
from provisa_dagster.quality.push import push
from provisa_dagster.store.pulses import beating
from provisa_dagster.store.store import Store

_TARGET_TAG = "provisa/target"
# A run that dies records no health, so this alone keeps it from being started without pause.
_AFTER_A_FAILED_RUN_SECONDS = 15
_REASONS_SHOWN = 5


class PushConfig(dg.Config):
    org: str
    catalog: str


@dg.op
def deliver_results(context: dg.OpExecutionContext, config: PushConfig) -> None:
    """Sends the catalog each stored result that it may have and has not had."""
    try:
        with Store.open() as store, beating(store, context.run.run_id):
            (report,) = push(served_loader(config.org), store, [config.catalog])
    except (BadInput, OutOfReach) as error:
        raise dg.Failure(str(error), allow_retries=False) from None
    counts = (report.delivered, report.waiting, report.withheld, len(report.unmatched))
    context.log.info("%d delivered, %d waiting, %d withheld, %d assets unmatched", *counts)
    if not report.ok:
        reasons = (f"{each.asset}: {each.message}" for each in report.errors[:_REASONS_SHOWN])
        raise dg.Failure("\n".join(reasons), allow_retries=False)


@dg.job(executor_def=dg.in_process_executor)
def push_quality() -> None:
    """Delivers one org's quality results to one catalog."""
    deliver_results()


def quality_definitions(_: Sequence[Outline]) -> dg.Definitions:
    """They are the same for any orgs, so a target starts pushing without a reload."""
    return dg.Definitions(jobs=[push_quality], sensors=[results_sensor(cache(Store.open))])


def results_sensor(store: Callable[[], Store]) -> dg.SensorDefinition:
    @dg.sensor(
        job=push_quality, minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING
    )
    def quality_results(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Pushes new quality results, and retries a catalog that did not take them."""
        requests = [
            _request(org, catalog)
            for org, outline in stored_outlines(store()).items()
            for catalog in due_catalogs(store(), outline)
            if _is_free(context.instance, org, catalog)
        ]
        return dg.SensorResult(requests, None if requests else "No result is due.")

    return quality_results


def _is_free(instance: dg.DagsterInstance, org: str, catalog: str) -> bool:
    own = dg.RunsFilter(job_name=push_quality.name, tags={_TARGET_TAG: f"{org}/{catalog}"})
    for last in instance.get_run_records(own, limit=1):
        rested = time.time() - last.update_timestamp.timestamp() > _AFTER_A_FAILED_RUN_SECONDS
        return last.dagster_run.is_success or (last.dagster_run.is_finished and rested)
    return True


def _request(org: str, catalog: str) -> dg.RunRequest:
    return dg.RunRequest(
        run_config={"ops": {deliver_results.name: {"config": {"org": org, "catalog": catalog}}}},
        tags={
            TRIGGER_TAG: Trigger.QUALITY.value,
            PRIORITY_TAG: "-1",
            _TARGET_TAG: f"{org}/{catalog}",
        },
    )
