"""How much a snapshot shows, kept so that the next plan can say what widens. Pure."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypedDict

from provisa_dagster.snapshot.types import ColumnName, Edge, Part, Snapshot, Table


class TableExposure(TypedDict):
    columns: list[str]
    parts: list[str]
    restricted: dict[str, dict[str, list[str]]]
    """Asset, then signal, then each role as often as a rule restricts it."""
    edges: list[tuple[str, str, str, list[str]]]
    """Source table, source column, own column, transforms."""


Exposure = dict[str, TableExposure]
_REVERSED = {
    "table": ("shown", "withheld"),
    "column": ("shown", "withheld"),
    "masked": ("removed", "added"),
    "rls_restricted": ("removed", "added"),
    "visibility_restricted": ("now granted", "no longer granted"),
}


@dataclass(frozen=True, slots=True)
class Widening:
    asset: str
    kind: Literal["table", "column", "masked", "rls_restricted", "visibility_restricted"]
    message: str


def exposure_of(snapshot: Snapshot) -> Exposure:
    return {table.name: _table_exposure(snapshot, table) for table in snapshot.tables}


def last_edges(exposure: Exposure, views: Collection[str]) -> list[Edge]:
    return [
        Edge(ColumnName(table, source), ColumnName(view, column), tuple(transforms))
        for view in views
        if view in exposure
        for table, source, column, transforms in exposure[view]["edges"]
    ]


def widenings(before: Exposure, after: Exposure) -> Iterator[Widening]:
    for name, now in after.items():
        then = before.get(name)
        if then is None:
            count = len(now["columns"])
            yield Widening(name, "table", f"table shown, with {count} column{'s' * (count != 1)}")
        else:
            yield from _newly_shown(name, then, now)
            yield from _rules_removed(name, then, now)


def narrowings(before: Exposure, after: Exposure) -> Iterator[Widening]:
    """What the way back would widen, worded for the way there."""
    for each in widenings(after, before):
        was, now = _REVERSED[each.kind]
        yield replace(each, message=each.message.replace(was, now, 1))


def _newly_shown(name: str, then: TableExposure, now: TableExposure) -> Iterator[Widening]:
    known = {*then["columns"], *then["parts"]}
    for noun, names in (("column", now["columns"]), ("part", now["parts"])):
        for each in names:
            if each not in known:
                yield Widening(f"{name}.{each}", "column", f"{noun} shown")


def _rules_removed(name: str, then: TableExposure, now: TableExposure) -> Iterator[Widening]:
    still_shown = {name, *(f"{name}.{column}" for column in now["columns"])}
    for asset, was in then["restricted"].items():
        current = now["restricted"].get(asset, {})
        if asset not in still_shown or was == current:
            continue
        unserved = set(current.get("visibility_restricted", ()))
        if roles := set(was.get("masked", ())) - set(current.get("masked", ())) - unserved:
            yield Widening(asset, "masked", f"mask removed for {_listed(roles)}")
        if roles := set(was.get("visibility_restricted", ())) - unserved:
            yield Widening(asset, "visibility_restricted", f"now granted to {_listed(roles)}")
        if fewer := Counter(was.get("rls_restricted")) - Counter(current.get("rls_restricted")):
            yield Widening(asset, "rls_restricted", f"row rule removed for {_listed(fewer)}")


def _listed(roles: Iterable[str]) -> str:
    return ", ".join(sorted(roles))


def _table_exposure(snapshot: Snapshot, table: Table) -> TableExposure:
    restricted: dict[str, dict[str, list[str]]] = {}
    for signal in snapshot.signals_by_table.get(table.name, ()):
        roles = restricted.setdefault(signal.asset, {}).setdefault(signal.signal, [])
        roles.extend(signal.restricted_roles)
    return {
        "columns": [column.name for column in table.columns],
        "parts": [path for c in table.columns if c.parts for path in _paths(c.name, c.parts)],
        "restricted": restricted,
        "edges": [
            (edge.source.table, edge.source.column, edge.target.column, list(edge.transforms))
            for edge in snapshot.edges_by_view.get(table.name, ())
        ],
    }


def _paths(parent: str, parts: Iterable[Part]) -> Iterator[str]:
    for part in parts:
        yield f"{parent}.{part.name}"
        yield from _paths(f"{parent}.{part.name}", part.parts)
