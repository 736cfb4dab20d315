"""How each activity last went in each catalog."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, func, select, update

from provisa_dagster.store.quality.schema import health
from provisa_dagster.store.store import Store, insert_into, now


@dataclass(frozen=True, slots=True)
class Standing:
    org: str
    catalog: str
    activity: str
    last_attempt: float
    last_success: float | None
    failing_since: float | None
    error: str | None
    unmatched: int | None
    announced: bool
    """The webhook was last told that it is failing."""

    @property
    def failing(self) -> bool:
        return self.failing_since is not None


def note_attempt(
    store: Store, org: str, catalog: str, activity: str, error: str | None, unmatched: int | None
) -> Standing:
    """With no `unmatched`, the last count stands."""

    def note(connection: Connection) -> Standing:
        moment = now(connection)
        key = {"org": org, "catalog": catalog, "activity": activity}
        first: dict[str, Any] = {"last_attempt": moment, "error": error}
        if unmatched is not None:
            first["unmatched"] = unmatched
        if error is None:
            later = first = first | {"last_success": moment, "failing_since": None}
        else:
            later = first | {"failing_since": func.coalesce(health.c.failing_since, moment)}
            first["failing_since"] = moment
        insert = insert_into(connection, health).values(**key, **first, announced=False)
        upsert = insert.on_conflict_do_update(index_elements=list(key), set_=later)
        return Standing(**connection.execute(upsert.returning(health)).one()._asdict())

    return store.run(note)


def mark_announced(store: Store, standing: Standing, announced: bool) -> bool:
    """False if another process was first."""
    statement = update(health).where(_own(standing), health.c.announced != announced)
    statement = statement.values(announced=announced)
    return store.run(lambda connection: connection.execute(statement).rowcount == 1)


def standings(store: Store, org: str) -> dict[tuple[str, str], Standing]:
    """By catalog and activity."""
    statement = select(health).where(health.c.org == org)
    rows = store.run(lambda connection: connection.execute(statement).all())
    return {(row.catalog, row.activity): Standing(**row._asdict()) for row in rows}


def _own(standing: Standing) -> ColumnElement[bool]:
    return and_(*(column == getattr(standing, column.name) for column in health.primary_key))
