"""Taking in the results of quality checks, and what has become of them."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query

from provisa_dagster.api.access import RESULTS, Asker
from provisa_dagster.api.refusals import Refuse, not_found
from provisa_dagster.api.routes.plans import warnings_of
from provisa_dagster.api.shapes import Shape, Warning
from provisa_dagster.problems import BadInput
from provisa_dagster.quality.intake import store_results
from provisa_dagster.quality.reported import ReportedResult
from provisa_dagster.store.audit import record
from provisa_dagster.store.quality.receipts import Note, Receipts, State
from provisa_dagster.store.quality.results import Status, forget_checks, latest_results
from provisa_dagster.store.tokens import ORG_SETTINGS

router = APIRouter(tags=["Quality"])
_WORST_FIRST = {"fail": 0, "warn": 1, "pass": 2}


class Results(Shape):
    results: list[ReportedResult]


class Stored(Shape):
    stored: int
    repeated: int
    """Those with the check and time of one that was stored before."""
    unmatched: list[Warning]
    """Tables and columns that the model lacks. Their results are stored, and wait for them."""


class Delivery(Shape):
    catalog: str
    state: State
    reason: str


class ReportedCheck(Shape):
    check_id: str
    table: str
    column: str | None
    name: str
    kind: str
    dimension: str | None
    status: Status
    at: datetime
    metric_value: float | None
    link: str | None
    deliveries: list[Delivery]
    """Of this, its latest result, to each target that takes results."""


class ReportedChecks(Shape):
    total: int
    checks: list[ReportedCheck]


class Forgotten(Shape):
    check_id: str


@router.post(RESULTS)
def report_results(caller: Asker, body: Results) -> Stored:
    """Store results, all or none. They are delivered within seconds, or when a catalog is back."""
    try:
        effective = caller.loader.load()
    except BadInput:
        if ORG_SETTINGS in caller.rights:
            raise
        detail = "the org's model does not load; send the results again once it is mended"
        raise Refuse(503, "unavailable", detail) from None
    intake = store_results(caller.store, effective, body.results)
    unmatched = warnings_of(intake.unmatched)
    return Stored(stored=intake.stored, repeated=intake.repeated, unmatched=unmatched)


@router.get("/admin/quality/checks")
def list_reported_checks(
    caller: Asker,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
) -> ReportedChecks:
    """Each check with its latest result, failures first."""
    latest = latest_results(caller.store, caller.name)
    ids = sorted(latest, key=lambda each: _WORST_FIRST[latest[each].status])[offset:][:limit]
    notes = {
        name: Receipts(caller.store, caller.name, name).of(ids)
        for name, target in caller.loader.load().settings.targets.items()
        if target.pushes_quality
    }
    checks = [
        ReportedCheck.model_validate(
            {key: getattr(latest[each], key, None) for key in ReportedCheck.model_fields}
            | {"deliveries": [_delivery(name, of.get(each)) for name, of in notes.items()]}
        )
        for each in ids
    ]
    return ReportedChecks(total=len(latest), checks=checks)


@router.delete("/admin/quality/checks")
def forget_check(caller: Asker, check_id: Annotated[str, Query(max_length=500)]) -> Forgotten:
    """Forget a check that no longer runs, with its results. The next publish retires it."""
    if not forget_checks(caller.store, caller.name, [check_id]):
        raise not_found("check")
    record(caller.store, caller.act("quality.forget", check_id))
    return Forgotten(check_id=check_id)


def _delivery(catalog: str, note: Note | None) -> Delivery:
    state, reason = (note.fate, note.message) if note else (State.WAITING, "")
    return Delivery(catalog=catalog, state=state, reason=reason)
