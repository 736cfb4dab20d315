"""Ends runs whose process has died, and deletes what is old. It touches only our own runs."""

import os
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

import dagster as dg

from provisa_dagster.assets.requests import TRIGGER_TAG, Trigger
from provisa_dagster.problems import BadInput
from provisa_dagster.store.leases import lease_seconds
from provisa_dagster.store.pruning import prune
from provisa_dagster.store.pulses import forget_pulse, silences, silent_for
from provisa_dagster.store.store import Store

KEEP_VARIABLE = "PROVISA_DAGSTER_KEEP_DAYS"
_PRUNE_EVERY_SECONDS = 60
# The sensor that watches for changes waits while this one works.
_PRUNE_FOR_SECONDS = 1.0
_PRUNE_AT_ONCE = 200
_RUNNING = [dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
_ENDED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]


def housekeeping_sensor(store: Callable[[], Store]) -> dg.SensorDefinition:
    keeper = Housekeeper()

    @dg.sensor(minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING)
    def housekeeping(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Fails runs whose process has died, and deletes old runs, change records and reports."""
        failed = keeper.fail_dead_runs(context.instance, store())
        deleted = keeper.prune(context.instance, store())
        return dg.SkipReason(f"Dead runs failed: {failed}. Old runs deleted: {deleted}.")

    return housekeeping


class Housekeeper:
    def __init__(self) -> None:
        self._suspects: set[str] = set()
        self._prune_at = 0.0

    def fail_dead_runs(self, instance: dg.DagsterInstance, store: Store) -> int:
        """A run must be silent at two ticks in a row: it may be the database that was away."""
        suspects, self._suspects = self._suspects, set()
        records = instance.get_run_records(dg.RunsFilter(statuses=_RUNNING))
        silent = silences(store, [record.dagster_run.run_id for record in records])
        failed = 0
        for record in records:
            run = record.dagster_run
            if TRIGGER_TAG in run.tags:  # it may have died before its first sign of life
                silent.setdefault(run.run_id, time.time() - record.update_timestamp.timestamp())
            if silent.get(run.run_id, 0) <= lease_seconds():
                continue
            if run.run_id in suspects:
                instance.report_run_failed(run, "The run's process stopped giving signs of life.")
                failed += 1
            else:
                self._suspects.add(run.run_id)
        return failed

    def prune(self, instance: dg.DagsterInstance, store: Store) -> int:
        if time.monotonic() < self._prune_at:
            return 0
        keep = _keep()
        prune(store, keep.total_seconds())
        never_started = dg.RunsFilter(
            statuses=_ENDED,
            tags={TRIGGER_TAG: [each.value for each in Trigger]},
            updated_before=datetime.now(UTC) - keep,
        )
        old = silent_for(store, keep.total_seconds(), _PRUNE_AT_ONCE)
        old = old or list(instance.get_run_ids(never_started, limit=_PRUNE_AT_ONCE))
        until = time.monotonic() + _PRUNE_FOR_SECONDS
        deleted = 0
        while old and time.monotonic() < until:
            deleted += _delete_run(instance, old[-1])
            forget_pulse(store, old.pop())
        self._prune_at = 0.0 if old else time.monotonic() + _PRUNE_EVERY_SECONDS
        return deleted


def _keep() -> timedelta:
    try:
        keep = timedelta(days=float(os.environ.get(KEEP_VARIABLE) or 7))
    except (ValueError, OverflowError):
        keep = timedelta()
    if not timedelta(hours=1) <= keep <= timedelta(days=36500):
        raise BadInput(f"{KEEP_VARIABLE} must be a number of days from 0.05 up, such as 7")
    return keep


def _delete_run(instance: dg.DagsterInstance, run_id: str) -> bool:
    if not instance.has_run(run_id):
        return False
    instance.delete_run(run_id)
    # On SQLite each run has a database of its own, which Dagster empties but leaves.
    if path_for_shard := getattr(instance.event_log_storage, "path_for_shard", None):
        for suffix in ("", "-wal", "-shm"):
            Path(path_for_shard(run_id) + suffix).unlink(missing_ok=True)
    return True
