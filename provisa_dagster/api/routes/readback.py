"""Reading tables back from catalogs, deciding on what they say, and their classifications."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import Response
from pydantic import Field

from provisa_dagster.api.access import Asker, Caller
from provisa_dagster.api.refusals import Refuse
from provisa_dagster.api.routes.plans import Limit, Offset
from provisa_dagster.api.shapes import Request, Shape
from provisa_dagster.health.attempts import Activity
from provisa_dagster.readback import decide
from provisa_dagster.readback.accepted import (
    AcceptedLine,
    accepted_lines,
    accepted_yaml,
    decisions_about,
)
from provisa_dagster.readback.classify import Refreshed, classifies, refresh
from provisa_dagster.readback.pull import Comparison, pull
from provisa_dagster.readback.reading import why_no_reader
from provisa_dagster.readback.sensitive import SensitiveColumn, sensitive_in
from provisa_dagster.store.audit import Act
from provisa_dagster.store.quality.health import standings
from provisa_dagster.store.readback.decisions import read_decisions

router = APIRouter(prefix="/admin", tags=["Read-back"])
TableFilter = Annotated[str | None, Query(description="Only this table")]
Name = Annotated[str, Field(min_length=1)]


class ReadableCatalog(Shape):
    catalog: str
    provider: str
    classifies: bool
    last_pulled: datetime | None
    """When its classifications were last read in full."""
    pull_error: str | None
    """Why the latest such read failed."""


class TableLock(Request):
    catalog: Name
    table: Name


class ReadbackOverview(Shape):
    catalogs: list[ReadableCatalog]
    """The targets that can be read back."""
    locks: list[TableLock]


class PullRequest(Request):
    table: Name
    catalog: Name | None = None
    """By default, each catalog that can answer for the table."""


class Pulled(Shape):
    catalogs: list[Comparison]


class Acceptance(TableLock):
    changes: list[str] = Field(min_length=1)
    """Their ids, from a pull."""
    lock: bool = False
    """Also lock the table to the catalog."""
    allow_disclosure: bool = False
    """Take text even if it names what is withheld from a catalog that it flows to."""


class ValueIds(Request):
    ids: list[str] = Field(min_length=1, max_length=10_000)


class AcceptedPage(Shape):
    total: int
    accepted: list[AcceptedLine]


class SensitivePage(Shape):
    total: int
    columns: list[SensitiveColumn]


class Refreshes(Shape):
    catalogs: list[Refreshed]


@router.get("/readback")
def read_readback(caller: Asker) -> ReadbackOverview:
    """Which catalogs can be read back, and which tables are locked."""
    known = standings(caller.store, caller.name)
    catalogs = []
    for target in caller.loader.load().settings.targets.values():
        if why_no_reader(target) is None:
            standing = known.get((target.id, Activity.PULL))
            success = standing and standing.last_success
            catalogs.append(
                ReadableCatalog(
                    catalog=target.id,
                    provider=target.catalog.provider,
                    classifies=classifies(target),
                    last_pulled=datetime.fromtimestamp(success, UTC) if success else None,
                    pull_error=standing.error if standing and standing.failing else None,
                )
            )
    locks = read_decisions(caller.store, caller.name).locks
    return ReadbackOverview(
        catalogs=catalogs, locks=[TableLock(catalog=e.catalog, table=e.table) for e in locks]
    )


@router.post("/readback/pull")
def pull_table(caller: Asker, wanted: PullRequest) -> Pulled:
    """What the catalogs say of one table, beside the model. It changes nothing."""
    return Pulled(catalogs=_pull(caller, wanted.table, wanted.catalog))


@router.post("/readback/accept")
def accept_changes(caller: Asker, wanted: Acceptance) -> ValueIds:
    """Takes all of them or none. The catalog is read again, and must still say them."""
    by = _decider(caller)
    (comparison,) = _pull(caller, wanted.table, wanted.catalog)
    if comparison.problem:
        raise Refuse(503, "unavailable", f"{comparison.catalog}: {comparison.problem}")
    try:
        changes = decide.changes_named(comparison, wanted.changes)
    except decide.NoLongerSaid as error:
        raise Refuse(409, "conflict", str(error)) from None
    options = {"lock": wanted.lock, "allow_disclosure": wanted.allow_disclosure}
    decide.accept(caller.store, by, caller.loader.model(), comparison, changes, **options)
    return ValueIds(ids=[change.id for change in changes])


@router.get("/readback/accepted")
def list_accepted(
    caller: Asker, table: TableFilter = None, offset: Offset = 0, limit: Limit = 50
) -> AcceptedPage:
    model = caller.loader.model()
    lines = accepted_lines(model, decisions_about(model, caller.store, table).accepted)
    return AcceptedPage(total=len(lines), accepted=lines[offset : offset + limit])


@router.get(
    "/readback/accepted.yaml",
    response_class=Response,
    responses={200: {"content": {"application/yaml": {}}}},
)
def read_accepted_yaml(caller: Asker, table: TableFilter = None) -> Response:
    """The accepted values, as keys to merge into the model's file."""
    model = caller.loader.model()
    text = accepted_yaml(model, decisions_about(model, caller.store, table).accepted)
    return Response(text, media_type="application/yaml")


@router.post("/readback/undo")
def undo_accepted(caller: Asker, wanted: ValueIds) -> ValueIds:
    decide.undo(caller.store, _decider(caller), wanted.ids)
    return wanted


@router.post("/readback/lock")
def lock_table(caller: Asker, wanted: TableLock) -> TableLock:
    """The table's descriptions in that catalog are no longer overwritten."""
    by, effective = _decider(caller), caller.loader.load()
    snapshots = caller.service.snapshots(caller.name)
    table = decide.lock(effective, snapshots, caller.store, by, wanted.catalog, wanted.table)
    return TableLock(catalog=wanted.catalog, table=table)


@router.post("/readback/unlock")
def unlock_table(caller: Asker, wanted: TableLock) -> TableLock:
    by, model = _decider(caller), caller.loader.model()
    table = decide.unlock(model, caller.store, by, wanted.catalog, wanted.table)
    return TableLock(catalog=wanted.catalog, table=table)


@router.get("/classifications")
def list_sensitive_columns(
    caller: Asker,
    masked: Annotated[bool | None, Query(description="Only those masked, or not")] = None,
    offset: Offset = 0,
    limit: Limit = 50,
) -> SensitivePage:
    """The columns that catalogs called sensitive when last read."""
    columns = sensitive_in(caller.loader.model(), caller.store)
    found = [each for each in columns if masked in (None, each.masked)]
    return SensitivePage(total=len(found), columns=found[offset : offset + limit])


@router.post("/classifications/refresh")
def refresh_classifications(caller: Asker) -> Refreshes:
    """Reads them now, and answers when that is done."""
    effective, snapshots = caller.loader.load(), caller.service.snapshots(caller.name)
    with caller.testing():
        return Refreshes(catalogs=refresh(effective, snapshots, caller.store))


def _pull(caller: Caller, table: str, catalog: str | None) -> list[Comparison]:
    effective, snapshots = caller.loader.load(), caller.service.snapshots(caller.name)
    with caller.testing():
        return pull(effective, snapshots, caller.store, table, catalog)


def _decider(caller: Caller) -> Act:
    """Where the files alone are to decide what is published, the API lays nothing over them."""
    if caller.service.options.settings_read_only:
        raise Refuse(403, "read_only", "this server is read-only; use `provisa-dagster pull`")
    return caller.act("readback")
