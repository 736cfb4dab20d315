"""The daily pull of classifications, for each org with a catalog that gives them."""

from collections.abc import Sequence
from zlib import crc32

import dagster as dg

from provisa_dagster.assets.requests import PRIORITY_TAG
from provisa_dagster.catalogs.abilities import Classifies
from provisa_dagster.catalogs.registry import provider_type
from provisa_dagster.orgs.outline import Outline
from provisa_dagster.orgs.served import served_loader
from provisa_dagster.problems import BadInput, OutOfReach
from provisa_dagster.publish.snapshots import Snapshots
from provisa_dagster.readback.classify import refresh
from provisa_dagster.schedules.reconcile import schedule_name
from provisa_dagster.store.pulses import beating
from provisa_dagster.store.store import Store

_MINUTES_A_DAY = 24 * 60


class PullConfig(dg.Config):
    org: str


@dg.op
def read_classifications(context: dg.OpExecutionContext, config: PullConfig) -> None:
    """Records which columns the org's catalogs call sensitive."""
    try:
        with Store.open() as store, beating(store, context.run.run_id):
            results = refresh(served_loader(config.org).load(), Snapshots(), store)
    except (BadInput, OutOfReach) as error:
        raise dg.Failure(str(error), allow_retries=False) from None
    for each in results:
        counts = (each.catalog, each.read, each.unmatched, each.sensitive)
        context.log.info("%s: %d tables read, %d unmatched, %d sensitive columns", *counts)
    failures = [
        f"{each.catalog}: {each.errors[0].asset}: {each.errors[0].message}"
        for each in results
        if not each.ok
    ]
    if failures:
        raise dg.Failure("\n".join(failures), allow_retries=False)


@dg.job(executor_def=dg.in_process_executor)
def pull_classifications() -> None:
    """Reads which columns one org's catalogs call sensitive."""
    read_classifications()


def readback_definitions(outlines: Sequence[Outline]) -> dg.Definitions:
    pulling = [each for each in outlines if any(map(_classifies, each.providers.values()))]
    return dg.Definitions(
        jobs=[pull_classifications] if pulling else [],
        # An org that may not export has no cron, and none of its catalogs is called unasked.
        schedules=[_schedule(each.org) for each in pulling if each.cron],
    )


def _classifies(provider: str) -> bool:
    try:
        return isinstance(provider_type(provider), Classifies)
    except Exception:  # a provider that is gone or broken must not cost other orgs their runs
        return False


def _schedule(org: str) -> dg.ScheduleDefinition:
    """Each org has its own minute, so that many orgs never fill the run queue."""
    hour, minute = divmod(crc32(org.encode()) % _MINUTES_A_DAY, 60)
    return dg.ScheduleDefinition(
        name=schedule_name(org).replace("reconcile", "classifications", 1),
        description=f"Reads which columns the catalogs of {org} call sensitive.",
        cron_schedule=f"{minute} {hour} * * *",
        execution_timezone="UTC",
        job=pull_classifications,
        run_config={"ops": {read_classifications.name: {"config": {"org": org}}}},
        tags={PRIORITY_TAG: "-2"},
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
