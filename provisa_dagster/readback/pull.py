"""Reads one table back from the catalogs that have it. It changes nothing."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from provisa_dagster.catalogs.readback import Unread
from provisa_dagster.model.types import Model
from provisa_dagster.names import mentions
from provisa_dagster.orgs.effective import Effective
from provisa_dagster.orgs.target import Target
from provisa_dagster.problems import BadInput, nearest
from provisa_dagster.publish.snapshots import Snapshots
from provisa_dagster.readback.compare import Change, Comparer, Row
from provisa_dagster.readback.flows import Flows
from provisa_dagster.readback.reading import NoAnswer, read_tables, why_no_reader
from provisa_dagster.store.ledger import ledger_of
from provisa_dagster.store.store import Store


@dataclass(frozen=True, slots=True)
class Comparison:
    catalog: str
    provider: str
    table: str
    locked: bool
    problem: str | None = None
    """Why the table could not be read there."""
    rows: list[Row] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)


def pull(
    effective: Effective, snapshots: Snapshots, store: Store, name: str, catalog: str | None = None
) -> list[Comparison]:
    table = table_named(effective.model, name)
    targets = readers_of(effective, snapshots, table, catalog)
    with ThreadPoolExecutor(len(targets), "pull") as pool:
        return list(pool.map(partial(_compare, effective, snapshots, store, table), targets))


def table_named(model: Model, name: str) -> str:
    found = [table.name for table in model.table_index.named(name)]
    if len(found) > 1:
        raise BadInput(f"'{name}' could be any of {', '.join(found)}; give its full name")
    if not found:
        known = (each for t in model.tables.values() for each in (t.name, t.business_name))
        raise BadInput(f"the model has no table '{name}'.{nearest(name, known)}")
    return found[0]


def readers_of(
    effective: Effective, snapshots: Snapshots, table: str, catalog: str | None
) -> list[Target]:
    """Raises `BadInput`, with each catalog's reason, if none can answer for the table."""
    targets = effective.targets_or_refuse([catalog] if catalog else None)

    def why_not(target: Target) -> str | None:
        if reason := why_no_reader(target):
            return reason
        cause = snapshots.of(effective.model, target).withheld.get(mentions.table(table))
        return f"the table is withheld from it ({cause.value})" if cause else None

    reasons = {target.id: why_not(target) for target in targets}
    if able := [target for target in targets if reasons[target.id] is None]:
        return able
    listed = "; ".join(f"{name}: {reason}" for name, reason in reasons.items())
    raise BadInput(f"no catalog can answer for {table}. {listed}")


def _compare(
    effective: Effective, snapshots: Snapshots, store: Store, table: str, target: Target
) -> Comparison:
    result = partial(Comparison, target.id, target.catalog.provider, table, table in target.locked)
    snapshot = snapshots.of(effective.model, target).snapshot
    bound = ledger_of(store, target.destination, target.provider).bindings()
    try:
        answer = read_tables(effective, target, snapshot, [table], bound)[table]
    except NoAnswer as error:
        return result(str(error))
    if isinstance(answer, Unread):
        return result(answer.message + "; publish it first" * answer.absent)
    comparer = Comparer(effective.model, snapshot, answer)
    return result(None, comparer.rows, comparer.changes(Flows(effective, snapshots, target, table)))
