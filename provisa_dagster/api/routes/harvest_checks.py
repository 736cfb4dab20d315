"""A connection's check results, and its documentation and test coverage."""

from collections import Counter
from datetime import datetime

from fastapi import APIRouter
from pydantic import Field

from provisa_dagster.api.access import Asker
from provisa_dagster.api.routes.harvest_connections import ONE, ConnectionId, snapshots_of
from provisa_dagster.api.routes.harvest_snapshots import Limit, Offset, job_on, saved_or_404
from provisa_dagster.api.shapes import Request, Shape, Warning
from provisa_dagster.harvest.checks.coverage import coverage_of
from provisa_dagster.harvest.checks.keys import Key
from provisa_dagster.harvest.coverage import SchemaCoverage, by_schema
from provisa_dagster.harvest.extracting import connection_named
from provisa_dagster.orgs.connection_settings import Task
from provisa_dagster.problems import Notice
from provisa_dagster.store.audit import record
from provisa_dagster.store.checks.results import CheckResults, Family, Status

router = APIRouter(prefix=ONE)
_WORST_FIRST = ("fail", "error", "warn", "pass")
_MOST_KEYS = 200


class CheckRequest(Request):
    tasks: tuple[Task, ...] = Field(default=("test", "profile", "freshness"), min_length=1)


class CheckRun(Shape):
    warnings: list[Warning]


class LatestResult(Shape):
    id: str
    family: Family
    table: str
    columns: list[str]
    name: str
    kind: str
    status: Status
    """`error`: it could not be run, so nothing is known of the data."""
    at: datetime
    failures: int | None
    message: str


class CheckPage(Shape):
    counts: dict[str, int]
    """By status."""
    total: int
    results: list[LatestResult]


class CoverageReport(Shape):
    schemas: list[SchemaCoverage]
    untested_keys: list[Key]
    """Each with the reason. At most 200."""


@router.get("/checks")
def list_check_results(
    caller: Asker, connection: ConnectionId, offset: Offset = 0, limit: Limit = 50
) -> CheckPage:
    """The latest result of each check, worst first."""
    snapshots_of(caller, connection)
    latest = CheckResults(caller.store, caller.name, connection).latest()
    latest.sort(key=lambda each: _WORST_FIRST.index(each.status))
    counts = Counter[str](each.status for each in latest)
    return CheckPage(
        counts={status: counts[status] for status in _WORST_FIRST},
        total=len(latest),
        results=[
            LatestResult.model_validate(e, from_attributes=True)
            for e in latest[offset : offset + limit]
        ],
    )


@router.post("/checks")
def run_checks_now(
    caller: Asker, connection: ConnectionId, asked: CheckRequest | None = None
) -> CheckRun:
    """Runs them here, and answers when they have ended. Leave long ones to a schedule."""
    tasks = (asked or CheckRequest()).tasks
    with job_on(caller, connection, "checks_failed") as job:
        notices = [step for step in job.steps(tasks) if isinstance(step, Notice)]
    record(caller.store, caller.act("harvest.check", connection, tasks=tasks))
    return CheckRun(warnings=[Warning(asset=each.asset, message=each.message) for each in notices])


@router.get("/coverage")
def read_coverage(caller: Asker, connection: ConnectionId) -> CoverageReport:
    """Of the latest snapshot."""
    found = saved_or_404(caller, connection, None).extraction
    covered = coverage_of(connection_named(caller.loader.load(), connection), found)
    untested = [key for key in covered.keys if key.untested][:_MOST_KEYS]
    return CoverageReport(schemas=by_schema(found, covered.tested), untested_keys=untested)
