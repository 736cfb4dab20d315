"""Extract from a connection; browse its snapshots, their differences and its inventory."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, TypeVar

from fastapi import APIRouter, Query
from pydantic import Field

from provisa_dagster.api.access import Asker, Caller
from provisa_dagster.api.refusals import Refuse, not_found
from provisa_dagster.api.routes.harvest_connections import ONE, ConnectionId, snapshots_of
from provisa_dagster.api.shapes import Request, Shape, Warning
from provisa_dagster.connectors.found import Flow, FoundTable, FoundTest, Relation
from provisa_dagster.harvest.checks.job import Job
from provisa_dagster.harvest.drift import Change, tally
from provisa_dagster.harvest.extracting import compared
from provisa_dagster.harvest.findings import notices_of
from provisa_dagster.harvest.inventory import TableHistory
from provisa_dagster.problems import BadInput
from provisa_dagster.store.audit import record
from provisa_dagster.store.harvest.snapshots import Harvested, Head
from provisa_dagster.transport.failures import CatalogError

router = APIRouter(prefix=ONE)
_T = TypeVar("_T")
_MOST_WARNINGS = 200
Number = Annotated[int | None, Query(ge=1, lt=2**31, description="By default, the latest")]
Search = Annotated[str, Query(max_length=200, description="Part of a table's or a column's name")]
Offset = Annotated[int, Query(ge=0, lt=2**31)]
Limit = Annotated[int, Query(ge=1, le=500)]


class ExtractionRequest(Request):
    name: str | None = Field(None, max_length=100)


class TableLine(Shape):
    relation: Relation
    kind: str
    comment: str | None
    columns: int
    documented_columns: int


class SnapshotPage(Shape):
    snapshot: Head
    warnings: list[Warning]
    """What could not be read, among others. Such tables are as an earlier snapshot had them."""
    total: int
    tables: list[TableLine]


class HarvestedTable(Shape):
    table: FoundTable | None
    """Null if this snapshot does not have it."""
    lineage: list[Flow]
    """As the source itself records it."""
    tests: list[FoundTest]
    history: TableHistory
    """Up to the latest snapshot."""


class DriftPage(Shape):
    old: Head | None
    new: Head
    counts: dict[str, int]
    total: int
    changes: list[Change]


class InventoryLine(Shape):
    relation: Relation
    present: bool
    columns: int
    removed_columns: int


class InventoryPage(Shape):
    total: int
    tables: list[InventoryLine]


@router.get("/snapshots")
def list_snapshots(
    caller: Asker, connection: ConnectionId, limit: Limit = 50, before: Number = None
) -> list[Head]:
    """Newest first. `counts` has its size, its documentation, and its changes from the last."""
    return snapshots_of(caller, connection).heads(limit, before)


@router.post("/snapshots", status_code=201)
def extract_now(
    caller: Asker, connection: ConnectionId, asked: ExtractionRequest | None = None
) -> Head:
    """Answers when it is saved. If it fails or finds nothing, that is a 400, and saves nothing."""
    with job_on(caller, connection, "extraction_failed") as job:
        taken = job.extract(name=asked.name if asked else None)
    record(caller.store, caller.act("harvest.extract", connection, snapshot=taken.head.number))
    return taken.head


@router.get("/snapshot")
def read_snapshot(
    caller: Asker,
    connection: ConnectionId,
    number: Number = None,
    search: Search = "",
    offset: Offset = 0,
    limit: Limit = 50,
) -> SnapshotPage:
    saved = saved_or_404(caller, connection, number)
    tables = _matching(
        saved.extraction.tables, search, lambda t: [str(t.relation), *(c.name for c in t.columns)]
    )
    notices = notices_of(saved.extraction, connection)[:_MOST_WARNINGS]
    return SnapshotPage(
        snapshot=saved.head,
        warnings=[Warning(asset=each.asset, message=each.message) for each in notices],
        total=len(tables),
        tables=list(map(_line, tables[offset : offset + limit])),
    )


@router.get("/table")
def read_harvested_table(
    caller: Asker,
    connection: ConnectionId,
    name: str,
    schema: Annotated[str, Query()] = "",
    database: str = "",
    number: Number = None,
) -> HarvestedTable:
    """Its columns, keys and SQL, and the history of each column that it ever had."""
    found, wanted = (
        saved_or_404(caller, connection, number).extraction,
        Relation(schema, name, database),
    )
    table = next((each for each in found.tables if each.relation == wanted), None)
    history = snapshots_of(caller, connection).histories(wanted).get(wanted)
    if table is None and history is None:
        raise not_found("table")
    return HarvestedTable(
        table=table,
        lineage=[flow for flow in found.lineage if wanted in (flow.source, flow.target)],
        tests=[test for test in found.tests if test.relation == wanted],
        history=TableHistory.model_validate(history or {}),
    )


@router.get("/diff")
def compare_snapshots(
    caller: Asker,
    connection: ConnectionId,
    old: Annotated[int | None, Query(ge=0, lt=2**31, description="By default, new - 1")] = None,
    new: Number = None,
    offset: Offset = 0,
    limit: Limit = 50,
) -> DriftPage:
    snapshots = snapshots_of(caller, connection)
    try:
        drift = compared(snapshots, old, new)
    except BadInput:
        raise not_found("snapshot") from None
    changes = drift.changes
    return DriftPage(
        old=drift.old,
        new=drift.new,
        counts=tally(changes),
        total=len(changes),
        changes=changes[offset : offset + limit],
    )


@router.get("/inventory")
def read_inventory(
    caller: Asker,
    connection: ConnectionId,
    search: Search = "",
    offset: Offset = 0,
    limit: Limit = 50,
) -> InventoryPage:
    """Every table that it ever had."""
    stored = snapshots_of(caller, connection).histories()
    names = _matching(sorted(stored), search, lambda at: [str(at), *stored[at].get("columns", ())])
    lines = []
    for name in names[offset : offset + limit]:
        history = TableHistory.model_validate(stored[name])
        there = sum(column.present for column in history.columns.values())
        gone = len(history.columns) - there
        lines.append(
            InventoryLine(
                relation=name, present=history.present, columns=there, removed_columns=gone
            )
        )
    return InventoryPage(total=len(names), tables=lines)


@contextmanager
def job_on(caller: Caller, connection: str, failure: str) -> Iterator[Job]:
    """With the connection's turn, which a request does not wait for."""

    def refuse(_: str) -> None:
        raise Refuse(409, "busy", "another job is under way on this connection; wait for it to end")

    snapshots_of(caller, connection)
    job = Job(caller.store, caller.loader, connection)
    try:
        with caller.testing(), job.turn(refuse):
            yield job
    except CatalogError as error:
        raise Refuse(400, failure, str(error)) from None


def saved_or_404(caller: Caller, connection: str, number: int | None) -> Harvested:
    if saved := snapshots_of(caller, connection).read(number):
        return saved
    raise not_found("snapshot")


def _matching(things: Sequence[_T], search: str, names: Callable[[_T], list[str]]) -> Sequence[_T]:
    if not (wanted := search.strip().casefold()):
        return things
    return [each for each in things if any(wanted in name.casefold() for name in names(each))]


def _line(table: FoundTable) -> TableLine:
    return TableLine(
        relation=table.relation,
        kind=table.kind,
        comment=table.comment,
        columns=len(table.columns),
        documented_columns=sum(bool(column.comment) for column in table.columns),
    )
