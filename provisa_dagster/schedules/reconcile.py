"""An org's reconcile: the whole model again, on its own cron, to repair drift."""

import logging
import re
from collections.abc import Iterable, Iterator

import dagster as dg

from provisa_dagster.assets.graph import PUBLISH_JOB
from provisa_dagster.assets.requests import Trigger, run_request, unfinished_runs
from provisa_dagster.model.document import digest
from provisa_dagster.orgs.outline import Outline

_log = logging.getLogger(__name__)


def reconcile_schedules(outlines: Iterable[Outline]) -> Iterator[dg.ScheduleDefinition]:
    for outline in outlines:
        try:
            if outline.cron:
                yield _schedule(outline, outline.cron)
        except dg.DagsterInvalidDefinitionError as error:  # or no org would have definitions
            _log.warning("The org %s has no schedule: %s", outline.org, error)


def schedule_name(org: str) -> str:
    """Dagster allows only word characters, and `a-b` must not meet `a.b`."""
    legal = re.sub(r"\W", "_", org, flags=re.ASCII)
    return f"reconcile_{legal}" + ("" if legal == org else f"_{digest([org.encode()])[:6]}")


def _schedule(outline: Outline, cron: str) -> dg.ScheduleDefinition:
    def reconcile(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        if unfinished_runs(context.instance, outline.org, [Trigger.RECONCILE]):
            return dg.SkipReason("The last reconcile has not ended.")
        return run_request(outline.org, outline.providers, Trigger.RECONCILE)

    return dg.ScheduleDefinition(
        name=schedule_name(outline.org),
        description=f"Publishes the whole model of {outline.org} again, to repair drift.",
        cron_schedule=cron,
        execution_timezone=outline.timezone,
        job_name=PUBLISH_JOB,
        execution_fn=reconcile,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
