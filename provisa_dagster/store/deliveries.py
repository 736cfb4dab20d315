"""What each target still owes: a change stays due there until the target has taken it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, and_, select, update

from provisa_dagster.store.changes import Change, insert_change, refuse_changes
from provisa_dagster.store.schema import changes, deliveries, outlines
from provisa_dagster.store.store import Store, now

NO_CATALOG = ""
"""Stands for the snapshot alone: the run that shows why a model is broken."""

_OPEN = deliveries.c.due_at.is_not(None)


@dataclass(frozen=True, slots=True)
class Delivery:
    change: int
    org: str
    catalog: str
    attempts: int
    due_in: float
    answered: bool
    reason: str
    manual: bool
    mass_retire_revision: str | None
    widening_revision: str | None


def open_deliveries(store: Store, org: str | None = None) -> list[Delivery]:
    """Oldest first."""
    wanted = _OPEN if org is None else and_(_OPEN, deliveries.c.org == org)
    return store.run(lambda connection: _read(connection, wanted))


def begin_attempt(store: Store, owed: Sequence[Delivery], attempt: int, retry_in: float) -> bool:
    """Count an attempt at one target. False if another sensor was first.

    The retry is set now, because a run that is killed sets nothing.
    """

    def begin(connection: Connection) -> bool:
        moment = now(connection)
        values = {"attempts": attempt, "due_at": moment + retry_in}
        due = update(deliveries).where(_among(owed), deliveries.c.due_at <= moment)
        if not connection.execute(due.values(values)).rowcount:
            return False
        connection.execute(update(deliveries).where(_among(owed), _OPEN).values(values))
        return True

    return store.run(begin)


def answer(store: Store, owed: Sequence[Delivery], run_id: str) -> None:
    """Give whoever waits for these the report of this run."""
    if owed:
        unanswered = update(deliveries).where(_among(owed), deliveries.c.answered_by.is_(None))
        store.run(lambda connection: connection.execute(unanswered.values(answered_by=run_id)))


def reschedule(store: Store, owed: Sequence[Delivery], retry_in: float | None) -> None:
    """With no `retry_in`, they are done."""

    def set_due(connection: Connection) -> None:
        due_at = None if retry_in is None else now(connection) + retry_in
        connection.execute(update(deliveries).where(_among(owed), _OPEN).values(due_at=due_at))

    if owed:
        store.run(set_due)


def refuse(store: Store, owed: Sequence[Delivery], refusal: str) -> None:
    """Tell whoever still waits for these that no report is coming."""
    if waiting := {each.change for each in owed if not each.answered}:
        store.run(lambda connection: refuse_changes(connection, waiting, refusal))


def withdraw(store: Store, org: str, keep: Collection[str], refusal: str) -> None:
    """End what the org owes to any catalog but those to keep."""
    for each in open_deliveries(store, org):
        if each.catalog not in keep:
            refuse(store, [each], refusal)
            reschedule(store, [each], None)


def watched_revision(store: Store, org: str) -> str | None:
    """The latest that the sensor has seen. None if it does not watch this org."""
    statement = select(outlines.c.revision).where(outlines.c.org == org)
    revision: str | None = store.scalar(statement)
    return revision


def owe(store: Store, org: str, catalog: str, reason: str) -> None:
    """Add a change for one target, unless it owes one already."""

    def add(connection: Connection) -> None:
        target = and_(_OPEN, deliveries.c.org == org, deliveries.c.catalog == catalog)
        if not _read(connection, target):
            insert_change(connection, Change(org, reason, (catalog,)))

    store.run(add)


def _among(owed: Sequence[Delivery]) -> ColumnElement[bool]:
    (catalog,) = {each.catalog for each in owed}
    numbers = [each.change for each in owed]
    return and_(deliveries.c.catalog == catalog, deliveries.c.change.in_(numbers))


def _read(connection: Connection, wanted: ColumnElement[bool]) -> list[Delivery]:
    statement = (
        select(deliveries, changes.c.reason, changes.c.manual, changes.c.mass_retire_revision)
        .add_columns(changes.c.widening_revision)
        .join_from(deliveries, changes, deliveries.c.change == changes.c.id)
        .where(wanted)
        .order_by(deliveries.c.change)
    )
    rows = connection.execute(statement).all()
    moment = now(connection) if rows else 0
    return [
        Delivery(
            row.change,
            row.org,
            row.catalog,
            row.attempts,
            row.due_at - moment,
            row.answered_by is not None,
            row.reason,
            row.manual,
            row.mass_retire_revision,
            row.widening_revision,
        )
        for row in rows
    ]
