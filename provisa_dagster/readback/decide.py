"""What a steward does about a pull: accept, undo, lock and unlock."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from provisa_dagster.model.accepted import Value, holder_of
from provisa_dagster.model.types import Model
from provisa_dagster.orgs.effective import Effective
from provisa_dagster.problems import BadInput, Problem
from provisa_dagster.publish.snapshots import Snapshots
from provisa_dagster.readback.compare import Change
from provisa_dagster.readback.pull import Comparison, readers_of, table_named
from provisa_dagster.store.audit import Act
from provisa_dagster.store.readback import decisions
from provisa_dagster.store.store import Store


class NoLongerSaid(BadInput):
    """The catalog's text is not what the steward was shown."""


def changes_named(comparison: Comparison, ids: Collection[str]) -> list[Change]:
    if unknown := set(ids) - {change.id for change in comparison.changes}:
        raise NoLongerSaid(
            f"{comparison.catalog} has no change {', '.join(sorted(unknown))} for "
            f"{comparison.table}. It may be edited, overwritten or accepted by now; pull again"
        )
    return [change for change in comparison.changes if change.id in ids]


def require_acceptable(changes: Sequence[Change], *, allow_disclosure: bool) -> None:
    problems = []
    for change in changes:
        what = f"the {change.value.field} of {change.value.asset} ({change.id})"
        if change.refusal:
            problems.append(Problem(f"{what} cannot be accepted: {change.refusal}"))
        elif change.disclosures and not allow_disclosure:
            remedy = "Reword it in the catalog, or allow the disclosure"
            problems.append(Problem(f"{what}: {'; '.join(change.disclosures)}. {remedy}"))
    if problems:
        raise BadInput(problems)


def accept(
    store: Store,
    by: Act,
    written: Model,
    comparison: Comparison,
    changes: Sequence[Change],
    *,
    lock: bool = False,
    allow_disclosure: bool = False,
) -> None:
    """All of them or none. `written` is the model with nothing laid over it."""
    require_acceptable(changes, allow_disclosure=allow_disclosure)
    values = {change.value: _replaced(written, change.value) for change in changes}
    disclosed = [each for change in changes for each in change.disclosures]
    by = replace(by, detail={"disclosed": disclosed} if disclosed else {})
    decisions.accept_values(store, by, comparison.catalog, comparison.table, values, lock=lock)


def undo(store: Store, by: Act, ids: Collection[str]) -> list[Value]:
    held = {value.id for value in decisions.read_decisions(store, by.org).values}
    if unknown := sorted(set(ids) - held):
        raise BadInput(f"no accepted value has the id {', '.join(unknown)}, so nothing was undone")
    return decisions.undo_values(store, by, ids)


def lock(
    effective: Effective, snapshots: Snapshots, store: Store, by: Act, catalog: str, name: str
) -> str:
    """Returns the table's full name. It needs no connection."""
    table = table_named(effective.model, name)
    readers_of(effective, snapshots, table, catalog)
    decisions.set_lock(store, by, catalog, table, locked=True)
    return table


def unlock(model: Model, store: Store, by: Act, catalog: str, name: str) -> str:
    """Returns the table's full name. The table and the catalog may both be gone."""
    locks = decisions.read_decisions(store, by.org).locks
    locked = {each.table for each in locks if each.catalog == catalog}
    table = name if name in locked else table_named(model, name)
    if table not in locked:
        raise BadInput(f"{table} is not locked to {catalog}")
    decisions.set_lock(store, by, catalog, table, locked=False)
    return table


def _replaced(written: Model, value: Value) -> str | None:
    holder = holder_of(written, value)
    return holder.description if holder and value.field == "description" else None
