"""Change records. The sensor takes each, and makes of it one delivery per target."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, and_, select, update

from provisa_dagster.store.schema import changes, deliveries, reports
from provisa_dagster.store.store import Store, now


@dataclass(frozen=True, slots=True)
class Change:
    org: str
    reason: str
    """Shown as a tag of the run, so it must hold no secret."""
    catalogs: tuple[str, ...] = ()
    """Empty for all of the org's targets."""
    manual: bool = False
    """Somebody asked for it, and may be waiting."""
    mass_retire_revision: str | None = None
    """Consent to retire however many tables left the model, good for this revision alone."""
    widening_revision: str | None = None
    """Consent to share what a rule no longer holds back, likewise."""


@dataclass(frozen=True, slots=True)
class Answer:
    taken: bool
    refusal: str | None
    """Why it will not be published."""
    reports: dict[str, tuple[str, dict[str, Any]] | None]
    """By catalog: the id of the first run that tried, and its report. None until then."""


def add_change(store: Store, change: Change) -> int:
    return store.run(lambda connection: insert_change(connection, change))


def insert_change(connection: Connection, change: Change) -> int:
    insert = changes.insert().values(**asdict(change), added_at=now(connection), taken=False)
    number: int = connection.execute(insert.returning(changes.c.id)).scalar_one()
    return number


def untaken_changes(store: Store) -> dict[int, Change]:
    statement = select(changes).where(~changes.c.taken).order_by(changes.c.id)
    return {
        row.id: Change(
            row.org,
            row.reason,
            tuple(row.catalogs),
            row.manual,
            row.mass_retire_revision,
            row.widening_revision,
        )
        for row in store.run(lambda connection: connection.execute(statement).all())
    }


def take_change(
    store: Store, number: int, catalogs: Collection[str], refusal: str | None = None
) -> None:
    """Make it due at these catalogs, unless another sensor has already taken it."""

    def take(connection: Connection) -> None:
        untaken = update(changes).where(changes.c.id == number, ~changes.c.taken)
        org = connection.scalar(
            untaken.values(taken=True, refusal=refusal).returning(changes.c.org)
        )
        if org is not None and catalogs:
            common = {"change": number, "org": org, "attempts": 0, "due_at": now(connection)}
            connection.execute(deliveries.insert(), [common | {"catalog": c} for c in catalogs])

    store.run(take)


def refuse_changes(connection: Connection, numbers: Collection[int], refusal: str) -> None:
    unrefused = update(changes).where(changes.c.id.in_(numbers), changes.c.refusal.is_(None))
    connection.execute(unrefused.values(refusal=refusal))


def answer_to(store: Store, number: int) -> Answer | None:
    its_report = and_(
        reports.c.run_id == deliveries.c.answered_by, reports.c.catalog == deliveries.c.catalog
    )
    statement = (
        select(changes.c.taken, changes.c.refusal, deliveries.c.catalog)
        .add_columns(reports.c.run_id, reports.c.document)
        .select_from(changes)
        .outerjoin(deliveries, deliveries.c.change == changes.c.id)
        .outerjoin(reports, its_report)
        .where(changes.c.id == number)
    )
    rows = store.run(lambda connection: connection.execute(statement).all())
    if not rows:
        return None
    found = {row.catalog: row.run_id and (row.run_id, row.document) for row in rows if row.catalog}
    return Answer(rows[0].taken, rows[0].refusal, found)
