"""The results that were reported. A check is whatever its latest result says that it is."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime, timedelta
from typing import Literal

from sqlalchemy import Connection, Select, and_, delete, exists, func, select

from provisa_dagster.snapshot.types import Assertion
from provisa_dagster.store.quality.schema import receipts, results
from provisa_dagster.store.store import Store, insert_into, now

EPOCH = datetime.fromtimestamp(0, UTC)
Status = Literal["pass", "warn", "fail"]


@dataclass(frozen=True, slots=True)
class StoredResult:
    check_id: str
    table: str
    column: str | None
    name: str
    kind: str
    dimension: str | None
    status: Status
    at_ms: int
    metric_value: float | None
    link: str | None

    @property
    def at(self) -> datetime:
        return EPOCH + timedelta(milliseconds=self.at_ms)

    @property
    def check(self) -> Assertion:
        """As reported, and not yet scoped."""
        return Assertion(
            self.check_id, self.table, self.column, self.name, self.kind, self.dimension
        )


RESULT_COLUMNS = [results.c[field.name] for field in fields(StoredResult)]


def add_results(store: Store, org: str, reported: Sequence[StoredResult]) -> int:
    """How many were new. Of two with one check and time, the first stays."""

    def add(connection: Connection) -> int:
        shared = {"org": org, "received_at": now(connection)}
        insert = insert_into(connection, results).on_conflict_do_nothing().returning(results.c.id)
        return len(connection.execute(insert, [asdict(each) | shared for each in reported]).all())

    return store.run(add) if reported else 0


def latest_results(store: Store, org: str) -> dict[int, StoredResult]:
    """Each check's, by the result's id, in the order of the checks' ids."""
    statement = select(results.c.id, *RESULT_COLUMNS).where(results.c.id.in_(_latest(org)))
    rows = store.run(lambda connection: connection.execute(statement).all())
    rows = sorted(rows, key=lambda row: row.check_id)
    return {row.id: StoredResult(*row[1:]) for row in rows}


def forget_checks(store: Store, org: str, check_ids: Collection[str]) -> set[str]:
    """With all their results. Returns those that there were."""

    def forget(connection: Connection) -> set[str]:
        named = and_(results.c.org == org, results.c.check_id.in_(list(check_ids)))
        found = set(connection.scalars(delete(results).where(named).returning(results.c.check_id)))
        _drop_stray_receipts(connection, org)
        return found

    return store.run(forget)


def prune_results(store: Store, org: str, catalogs: Collection[str], keep_seconds: float) -> None:
    """Never a check's latest, nor one that any of `catalogs` has yet to be offered."""

    def prune(connection: Connection) -> None:
        old = [results.c.org == org, results.c.received_at < now(connection) - keep_seconds]
        if not connection.scalar(select(exists().where(*old))):
            return
        own = and_(receipts.c.org == org, receipts.c.result == results.c.id)
        offered = [exists().where(own, receipts.c.catalog == each) for each in catalogs]
        statement = delete(results).where(*old, *offered, results.c.id.not_in(_latest(org)))
        if connection.execute(statement).rowcount:
            _drop_stray_receipts(connection, org)

    store.run(prune)


def _latest(org: str) -> Select[tuple[int]]:
    runs, run = results.alias(), results.alias()
    last = select(runs.c.check_id, func.max(runs.c.at_ms).label("at_ms")).where(runs.c.org == org)
    latest = last.group_by(runs.c.check_id).subquery()
    same = and_(run.c.check_id == latest.c.check_id, run.c.at_ms == latest.c.at_ms)
    return select(run.c.id).join(latest, same).where(run.c.org == org)


def _drop_stray_receipts(connection: Connection, org: str) -> None:
    stray = ~exists().where(results.c.id == receipts.c.result)
    connection.execute(delete(receipts).where(receipts.c.org == org, stray))
