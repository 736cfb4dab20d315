"""Browse exactly what a target gets."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, cast

from fastapi import APIRouter, Query

from provisa_dagster.api.access import Asker, Caller
from provisa_dagster.api.refusals import not_found
from provisa_dagster.api.routes.catalogs import CatalogId
from provisa_dagster.api.routes.plans import Limit, Offset, warnings_of
from provisa_dagster.api.shapes import Shape, Warning
from provisa_dagster.orgs.target import Target
from provisa_dagster.problems import BadInput
from provisa_dagster.publish.exposure import Exposure
from provisa_dagster.publish.snapshots import NO_ROLE
from provisa_dagster.snapshot import types
from provisa_dagster.snapshot.withheld import Scoped
from provisa_dagster.store.ledger import ledger_of

router = APIRouter(prefix="/admin/targets/{catalog:path}", tags=["Previews"])
_MOST_EDGES = 2000


class ProductLine(Shape):
    id: str
    name: str
    domain: str
    tables: int


class Overview(Shape):
    catalog: str
    role: str
    counts: dict[str, int]
    """Of tables, columns, relationships, lineage edges, signals and terms."""
    domains: list[types.Domain]
    products: list[ProductLine]
    withheld_tables: dict[str, int]
    """By cause."""
    why_empty: str | None
    warnings: list[Warning]


class TableLine(Shape):
    name: str
    alias: str | None
    kind: str
    domain: str
    product: str | None
    description: str | None
    columns: int
    signals: list[types.SignalKind]


class TablePage(Shape):
    total: int
    tables: list[TableLine]


class TermPage(Shape):
    total: int
    terms: list[types.Term]


class TableDetail(Shape):
    table: types.Table
    signals: list[types.Signal]
    relationships: list[types.Relationship]
    terms: list[str]
    upstream: list[types.Edge]
    """The edges that lead to its columns, nearest first."""
    downstream: list[types.Edge]
    """The edges that lead from its columns, nearest first."""


@router.get("/snapshot")
def read_overview(caller: Asker, catalog: CatalogId) -> Overview:
    """How much the target gets, and how much is withheld from it."""
    scoped = scoped_for(caller, catalog)
    snapshot = scoped.snapshot
    counted = ("tables", "relationships", "lineage", "signals", "terms")
    return Overview(
        catalog=catalog,
        role=snapshot.role,
        counts={name: len(getattr(snapshot, name)) for name in counted}
        | {"columns": sum(len(table.columns) for table in snapshot.tables)},
        domains=list(snapshot.domains),
        products=[
            ProductLine(id=each.id, name=each.name, domain=each.domain, tables=len(each.members))
            for each in snapshot.products
        ],
        withheld_tables=scoped.withheld_tables_by_cause(),
        why_empty=scoped.why_empty(),
        warnings=warnings_of(scoped.warnings),
    )


@router.get("/tables")
def list_tables(
    caller: Asker,
    catalog: CatalogId,
    q: Annotated[str, Query(description="Part of a table's or column's name or text")] = "",
    domain: str | None = None,
    product: str | None = None,
    offset: Offset = 0,
    limit: Limit = 50,
) -> TablePage:
    snapshot = scoped_for(caller, catalog).snapshot
    found = [
        table
        for table in snapshot.tables
        if domain in (None, table.domain)
        and product in (None, table.product)
        and _matches(q, _texts(table))
    ]
    lines = [table_line(snapshot, table) for table in found[offset : offset + limit]]
    return TablePage(total=len(found), tables=lines)


@router.get("/table")
def read_table(
    caller: Asker,
    catalog: CatalogId,
    name: Annotated[str, Query(description="`source.schema.table`")],
    depth: Annotated[int, Query(ge=1, le=10, description="Hops of lineage each way")] = 3,
) -> TableDetail:
    """One table with its columns, signals and column lineage."""
    snapshot = scoped_for(caller, catalog).snapshot
    if (table := snapshot.table_named.get(name)) is None:
        raise not_found("table")
    return TableDetail(
        table=table,
        signals=snapshot.signals_by_table.get(name, []),
        relationships=[e for e in snapshot.relationships if name in (e.source, e.target)],
        terms=[
            term.name
            for term in snapshot.terms
            if name in (*term.tables, *(column.table for column in term.columns))
        ],
        upstream=_followed(snapshot, table, depth, lambda edge: (edge.target, edge.source)),
        downstream=_followed(snapshot, table, depth, lambda edge: (edge.source, edge.target)),
    )


@router.get("/terms")
def list_terms(
    caller: Asker, catalog: CatalogId, q: str = "", offset: Offset = 0, limit: Limit = 50
) -> TermPage:
    terms = scoped_for(caller, catalog).snapshot.terms
    found = [term for term in terms if _matches(q, (term.name, term.definition))]
    return TermPage(total=len(found), terms=found[offset : offset + limit])


def scoped_for(caller: Caller, catalog: str) -> Scoped:
    effective = caller.loader.load()
    if (target := effective.settings.targets.get(catalog)) is None:
        raise not_found("target")
    if target.role is None:
        raise BadInput(NO_ROLE)
    snapshots = caller.service.snapshots(caller.name)
    scoped = snapshots.of(effective.model, target)
    return (
        snapshots.of(effective.model, target, _last(caller, target)) if scoped.warnings else scoped
    )


def table_line(snapshot: types.Snapshot, table: types.Table) -> TableLine:
    return TableLine(
        name=table.name,
        alias=table.alias,
        kind=table.kind,
        domain=table.domain,
        product=table.product,
        description=table.description,
        columns=len(table.columns),
        signals=sorted({each.signal for each in snapshot.signals_by_table.get(table.name, ())}),
    )


def _last(caller: Caller, target: Target) -> Exposure:
    return cast(Exposure, ledger_of(caller.store, target.destination, target.provider).exposure())


def _texts(table: types.Table) -> Iterator[str | None]:
    yield from (table.name, table.alias, table.description)
    for column in table.columns:
        yield from (column.name, column.alias, column.description)


def _matches(query: str, texts: Iterable[str | None]) -> bool:
    wanted = query.strip().casefold()
    return any(wanted in text.casefold() for text in texts if text)


def _followed(
    snapshot: types.Snapshot,
    table: types.Table,
    depth: int,
    ends: Callable[[types.Edge], tuple[types.ColumnName, types.ColumnName]],
) -> list[types.Edge]:
    """`ends` gives an edge's near end, then its far end."""
    leaving = defaultdict(list)
    for edge in snapshot.lineage:
        leaving[ends(edge)[0]].append(edge)
    found: list[types.Edge] = []
    reached = [types.ColumnName(table.name, column.name) for column in table.columns]
    for _ in range(depth):
        edges = [edge for column in reached for edge in leaving.pop(column, ())]
        found += edges
        reached = [ends(edge)[1] for edge in edges]
    return found[:_MOST_EDGES]
