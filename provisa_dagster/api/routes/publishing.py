"""Publish now, the webhook, and how publishes go and went."""

import asyncio
import time
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi import Request as Connection
from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from provisa_dagster.api.access import Asker, Caller
from provisa_dagster.api.gate import WEBHOOK
from provisa_dagster.api.refusals import Refuse, require_current
from provisa_dagster.api.shapes import PastReport, Report, Request, Shape
from provisa_dagster.publish import report
from provisa_dagster.publish.changes import (
    Change,
    add_change,
    daemon_alive,
    report_of,
    require_daemon,
)
from provisa_dagster.store.audit import record
from provisa_dagster.store.changes import untaken_changes
from provisa_dagster.store.deliveries import open_deliveries
from provisa_dagster.store.ledger import ledger_of
from provisa_dagster.store.progress import read_progress
from provisa_dagster.store.reports import recent_reports
from provisa_dagster.store.store import Store

router = APIRouter(tags=["Publishing"])
_POLL_SECONDS = (0.1, 1.0)


class PublishRequest(Request):
    catalogs: list[str] = Field(default_factory=list)
    """Empty for every target."""
    allow_mass_retire: bool = False
    """Retire the tables that left the model, however many they are."""
    allow_widening: bool = False
    """Share the columns and tables whose mask or row rule is gone."""
    revision: str | None = None
    """The one that was looked at; 409 if it has moved. Consent is good for one revision."""


class Recorded(Shape):
    change: int
    daemon: bool
    """False if no daemon is running. The change then waits for one."""


class Step(Shape):
    catalog: str
    doing: str
    """Such as `planning`, `connecting`, `writing`, `retiring`, and at last `done` or `failed`."""
    done: int
    total: int
    run_id: str
    run_url: str | None


class Progress(Shape):
    daemon: bool
    queued: bool
    """A change is recorded that some target has not tried yet."""
    targets: list[Step]


class TargetState(Shape):
    catalog: str
    provider: str
    role: str | None
    domains: list[str]
    address: str
    watermark: str | None
    """The revision that it last took in full."""
    current: bool
    """The watermark is the org's revision."""
    retry_in_seconds: float | None
    """After a failure: when it is tried again unasked."""
    last_report: PastReport | None


class Targets(Shape):
    revision: str
    """Of the model and the settings together."""
    refusal: str | None
    """Why nothing is published, as when the export is not enabled."""
    targets: list[TargetState]


@router.post("/admin/metadata-export/publish")
async def publish(
    caller: Asker, connection: Connection, wanted: PublishRequest | None = None
) -> Report:
    """Run the Dagster job, and answer when each target has reported. A partial publish is 200."""
    change, patience = await run_in_threadpool(_ask, caller, wanted or PublishRequest())
    began, (soonest, latest) = time.monotonic(), _POLL_SECONDS
    # It holds no thread while it waits, so any number may wait at once.
    while (ended := await run_in_threadpool(_ended, caller.store, change)) is None:
        if (waited := time.monotonic() - began) > patience:
            raise Refuse(504, "timeout", "the publish has not ended, and goes on; see the reports")
        if await connection.is_disconnected():
            raise ClientDisconnect
        await asyncio.sleep(min(soonest + waited / 4, latest))
    return Report(**ended.document(), run_url=caller.service.run_url(ended.run_id))


@router.post(WEBHOOK, status_code=202)
def model_changed(caller: Asker) -> Recorded:
    """A webhook: have the org's model read and published, without waiting. A body is ignored."""
    change = add_change(caller.store, Change(caller.name, "webhook"))
    record(caller.store, caller.act("model.changed"))
    return Recorded(change=change, daemon=daemon_alive(caller.store))


@router.get("/admin/progress")
def read_live_progress(caller: Asker) -> Progress:
    """How far the org's running publishes have come, whoever started them."""
    store = caller.store
    untaken = any(each.org == caller.name for each in untaken_changes(store).values())
    owed = open_deliveries(store, caller.name)
    return Progress(
        daemon=daemon_alive(store),
        queued=untaken or any(each.catalog and not each.answered for each in owed),
        targets=[
            Step(**row, run_url=caller.service.run_url(row["run_id"]))
            for row in read_progress(store, caller.name)
        ],
    )


@router.get("/admin/reports")
def list_reports(
    caller: Asker, catalog: str | None = None, limit: Annotated[int, Query(ge=1, le=200)] = 20
) -> list[PastReport]:
    """The last reports, newest first: one per target and run."""
    return [
        PastReport(**row, run_url=caller.service.run_url(row["run_id"]))
        for row in recent_reports(caller.store, caller.name, catalog, limit)
    ]


@router.get("/admin/targets")
def list_targets(caller: Asker) -> Targets:
    """Each target in force, with its watermark and its last report."""
    effective = caller.loader.load()
    failed = [each for each in open_deliveries(caller.store, caller.name) if each.answered]
    states = []
    for name, target in effective.settings.targets.items():
        watermark = ledger_of(caller.store, target.destination, target.provider).revision()
        waits = (max(each.due_in, 0) for each in failed if each.catalog == name)
        state = TargetState(
            catalog=name,
            provider=target.catalog.provider,
            role=target.role,
            domains=list(target.catalog.domains),
            address=target.provider.address,
            watermark=watermark,
            current=watermark == effective.revision,
            retry_in_seconds=min(waits, default=None),
            last_report=next(iter(list_reports(caller, name, 1)), None),
        )
        states.append(state)
    return Targets(revision=effective.revision, refusal=effective.refusal, targets=states)


def _ask(caller: Caller, wanted: PublishRequest) -> tuple[int, float]:
    """The change record, and how long its report may take."""
    effective = caller.loader.load()
    if effective.refusal:
        raise Refuse(400, "disabled", effective.refusal)
    targets = effective.select(wanted.catalogs)
    require_current(wanted.revision, effective.revision)
    require_daemon(caller.store)
    revision = effective.revision
    change = Change(
        caller.name,
        "Publish now",
        tuple(wanted.catalogs),
        manual=True,
        mass_retire_revision=revision if wanted.allow_mass_retire else None,
        widening_revision=revision if wanted.allow_widening else None,
    )
    detail = wanted.model_dump() | {"revision": revision, "catalogs": [t.id for t in targets]}
    record(caller.store, caller.act("publish", None, **detail))
    # The run before it may take its whole deadline too.
    return add_change(caller.store, change), 2 * effective.settings.export.deadline_seconds + 600


def _ended(store: Store, change: int) -> report.Report | None:
    if (ended := report_of(store, change)) is None:
        require_daemon(store)
    return ended
