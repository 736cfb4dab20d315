"""Keeps a share as narrow as it was when a rule vanishes, until somebody consents. Pure.

What waits is marked unshareable in the snapshot, so a provider leaves it out as it would a masked
column, and all that narrows in the same publish still happens.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from provisa_dagster.catalogs.abilities import SharesRows
from provisa_dagster.catalogs.protocol import Binding, Bindings, Provider
from provisa_dagster.names import mentions
from provisa_dagster.problems import Notice
from provisa_dagster.publish.plan import Plan, make_plan
from provisa_dagster.snapshot.types import Snapshot, Table
from provisa_dagster.snapshot.withheld import Cause, Scoped

Unshared = Mapping[str, str]
"""By mention, why each table or column has been kept out of a target's shares."""

_FORGOTTEN, _DERIVED = "forgotten", "derived"
_WHY_IT_WAITS = {
    "masked": "it is no longer masked for the role",
    "withheld_part": "no part of it is withheld from the role any more",
    "derived_from_protected": "what it derives from is no longer masked or withheld",
    "row_rule": "the row rule that kept it out of the share is gone",
    _DERIVED: "it is new, and derives from something else that waits for consent",
    _FORGOTTEN: "it is not shared now, and the store has no record of why",
}
_REMEDY = (
    "It stays out of the share. If the model is right, publish with --allow-widening "
    "(in Dagster, allow_widening: true)"
)


@dataclass(frozen=True)
class Guarded:
    plan: Plan
    unshared: Unshared = field(default_factory=dict)
    """To be remembered before anything is written."""
    waiting: tuple[Notice, ...] = ()


def guarded_plan(
    provider: Provider, scoped: Scoped, bound: Bindings, known: Unshared, *, consent: bool = False
) -> Guarded:
    if not isinstance(provider, SharesRows):
        return Guarded(make_plan(provider, scoped, bound))
    plan = make_plan(provider, _with_unshareable_withheld(scoped), bound)
    shown = _shown(plan)
    widened: Unshared = {each: why for each, why in known.items() if each in shown}
    # What is not shown for now stays on record, since it may come back without its rule.
    unshared = {**known, **unshared_in(scoped.snapshot)}
    if consent or not widened:
        return Guarded(plan, {each: why for each, why in unshared.items() if each not in widened})
    widened = _with_what_derives(widened, scoped.snapshot, shown - _mentioned(bound.values()))
    snapshot = replace(
        scoped.snapshot, tables=tuple(_held(table, widened) for table in scoped.snapshot.tables)
    )
    plan = make_plan(
        provider, _with_unshareable_withheld(replace(scoped, snapshot=snapshot)), bound
    )
    waiting = tuple(_notices(snapshot, widened))
    told = {notice.asset for notice in waiting}
    skipped = tuple(each for each in plan.skipped if each.asset not in told)
    return Guarded(replace(plan, skipped=skipped), unshared, waiting)


def unshared_in(snapshot: Snapshot) -> Unshared:
    """What a rule keeps out. Lineage that is mended widens nothing that a rule had narrowed."""
    return {each: why for each, why in _unshareable(snapshot) if why in _WHY_IT_WAITS}


def unshared_beyond(live: Collection[Binding], provider: Provider, scoped: Scoped) -> Unshared:
    """For a store with no record: if the catalog has shares of ours, all that they lack."""
    shared = _mentioned(live)
    if not any(map(mentions.is_data, shared)):
        return {}
    lacking = _shown(make_plan(provider, scoped, {})) - shared
    return dict.fromkeys(sorted(filter(mentions.is_data, lacking)), _FORGOTTEN)


def _shown(plan: Plan) -> set[str]:
    return {each for item in plan.items.values() if item.exposes_rows for each in item.mentions}


def _mentioned(bindings: Iterable[Binding]) -> set[str]:
    return {each for binding in bindings for each in binding.mentions}


def _unshareable(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    for table in snapshot.tables:
        if table.unshareable:
            yield mentions.table(table.name), table.unshareable
        for column in table.columns:
            if column.unshareable:
                yield mentions.column(table.name, column.name), column.unshareable


def _with_unshareable_withheld(scoped: Scoped) -> Scoped:
    """So that it is retired first and unguarded, like anything else that the role has lost."""
    unshareable = {each: Cause.UNSHAREABLE for each, _ in _unshareable(scoped.snapshot)}
    return replace(scoped, withheld={**scoped.withheld, **unshareable})


def _with_what_derives(widened: Unshared, snapshot: Snapshot, new: set[str]) -> Unshared:
    """A view that came as the rule went would show the same values by another road."""
    derived: dict[str, list[str]] = {}
    for edge in snapshot.lineage:
        source, target = edge.source, mentions.column(edge.target.table, edge.target.column)
        derived.setdefault(mentions.column(source.table, source.column), []).append(target)
        derived.setdefault(mentions.table(source.table), []).append(
            mentions.table(edge.target.table)
        )
    reached, pending = dict(widened), list(widened)
    while pending:
        for each in derived.get(pending.pop(), ()):
            if each not in reached:
                reached[each] = _DERIVED
                pending.append(each)
    return {each: why for each, why in reached.items() if each in widened or each in new}


def _held(table: Table, widened: Unshared) -> Table:
    if mentions.table(table.name) in widened:
        return replace(table, unshareable=table.unshareable or "awaiting_consent")
    columns = tuple(
        replace(column, unshareable=column.unshareable or "awaiting_consent")
        if mentions.column(table.name, column.name) in widened
        else column
        for column in table.columns
    )
    return replace(table, columns=columns)


def _notices(snapshot: Snapshot, widened: Unshared) -> Iterator[Notice]:
    for each, why in _unshareable(snapshot):
        if why == "awaiting_consent":
            yield Notice(mentions.name_of(each), f"{_WHY_IT_WAITS[widened[each]]}. {_REMEDY}")
