"""The sensor that watches the models and turns change records into runs."""

import time
from collections.abc import Callable, Sequence
from functools import cache

import dagster as dg

from provisa_dagster.assets.catalogs import catalog_key
from provisa_dagster.assets.graph import PUBLISH_JOB
from provisa_dagster.assets.requests import (
    PRIORITY_TAG,
    TRIGGER_TAG,
    Trigger,
    run_request,
    unfinished_runs,
)
from provisa_dagster.assets.snapshot import SNAPSHOT_KEY
from provisa_dagster.orgs.outline import Outline, stored_outlines
from provisa_dagster.publish.backlog import Due, claim_due
from provisa_dagster.publish.watch import FIRST_SEEN, Watch
from provisa_dagster.sensors.reload import Reloader
from provisa_dagster.store.deliveries import NO_CATALOG
from provisa_dagster.store.pulses import DAEMON, beat
from provisa_dagster.store.reports import reports_of_run
from provisa_dagster.store.store import Store

# The daemon starts a tick every 5 s at most, so a tick that waits sees a change that much sooner.
_TICK_SECONDS = 4.7
_POLL_SECONDS = 0.1
_ASK_DAGSTER_EVERY_SECONDS = 0.5
_QUEUED = dg.DagsterRunStatus.QUEUED
_OWN_TRIGGERS = (Trigger.MANUAL, Trigger.CHANGE, Trigger.RETRY)


def changes_sensor(outlines: Sequence[Outline], store: Callable[[], Store]) -> dg.SensorDefinition:
    loaded = {outline.org: outline for outline in outlines}
    watch = cache(lambda: Watch(store()))
    reloader = Reloader()

    @dg.sensor(
        job_name=PUBLISH_JOB,
        minimum_interval_seconds=1,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def model_changes(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Publishes an org when its model or settings change, and retries targets that failed."""
        until = time.monotonic() + _TICK_SECONDS
        beat(store(), DAEMON)
        starts = _Starts(context.instance, store(), loaded)
        while True:
            watch().poll()
            due = claim_due(store(), starts.allowed)
            if due or time.monotonic() > until or (starts.met_unloaded and watch().settled):
                break
            time.sleep(_POLL_SECONDS)
        # Runs first: Dagster would lose those that it submits while the code server changes.
        stale = watch().settled and stored_outlines(store()) != loaded
        if stale and (starts.met_unloaded or not due):
            reloader.ask(context)
        if due:
            return dg.SensorResult([_request(each) for each in due])
        if problem := watch().listing_problem:
            return dg.SensorResult(skip_reason=f"The orgs file needs mending: {problem}")
        return dg.SensorResult(skip_reason="Reloading the orgs." if stale else "Nothing is due.")

    return model_changes


class _Starts:
    """Whether a target may have a run now. One that has a run under way waits for its end."""

    def __init__(
        self, instance: dg.DagsterInstance, store: Store, loaded: dict[str, Outline]
    ) -> None:
        self.met_unloaded = False
        self._store = store
        self._loaded = loaded
        self._instance = instance
        self._refused_until: dict[tuple[str, str], float] = {}

    def allowed(self, org: str, catalog: str, attempt: int) -> bool:
        # One request for something that is not loaded would fail the whole tick.
        if org not in self._loaded or catalog not in (NO_CATALOG, *self._loaded[org].providers):
            self.met_unloaded = True
            return False
        if time.monotonic() < self._refused_until.get((org, catalog), 0):
            return False
        # A retry can be queued behind other orgs' retries for long, and a new change must not be.
        runs = [
            run
            for run in unfinished_runs(self._instance, org, _OWN_TRIGGERS)
            if attempt > 1 or not (run.status is _QUEUED and run.tags[TRIGGER_TAG] == Trigger.RETRY)
        ]
        if any(self._has_yet_to_report(run, catalog) for run in runs):
            self._refused_until[org, catalog] = time.monotonic() + _ASK_DAGSTER_EVERY_SECONDS
            return False
        return True

    def _has_yet_to_report(self, run: dg.DagsterRun, catalog: str) -> bool:
        """A target that has reported is free, though another holds up its run."""
        key = SNAPSHOT_KEY if catalog == NO_CATALOG else catalog_key(catalog)
        if run.asset_selection and key not in run.asset_selection:
            return False
        return all(each["catalog"] != catalog for each in reports_of_run(self._store, run.run_id))


def _request(due: Due) -> dg.RunRequest:
    first = Trigger.MANUAL if due.manual else Trigger.CHANGE
    consent = {
        "allow_mass_retire": bool(due.mass_retire_revision),
        "allow_widening": bool(due.widening_revision),
        "revision": due.mass_retire_revision or due.widening_revision,
    }
    tags = {"provisa/reason": due.reason, "provisa/attempt": str(due.attempt)}
    if due.reason == FIRST_SEEN and due.attempt == 1 and not due.manual:
        tags[PRIORITY_TAG] = "0"  # an edit should not wait for a few hundred new orgs
    return run_request(
        due.org,
        due.catalogs,
        first if due.attempt == 1 else Trigger.RETRY,
        tags,
        consent if due.catalogs and consent["revision"] else None,
    )
