"""What became of each result in one catalog. A result with no receipt has yet to be offered."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum

from sqlalchemy import Connection, and_, bindparam, delete, func, or_, select

from provisa_dagster.store.quality.results import RESULT_COLUMNS, StoredResult
from provisa_dagster.store.quality.schema import receipts, results
from provisa_dagster.store.store import Store, upsert


class State(StrEnum):
    WAITING = "waiting"
    DELIVERED = "delivered"
    WITHHELD = "withheld"
    UNMATCHED = "unmatched"
    REFUSED = "refused"
    DROPPED = "dropped"
    """Given up: its check has moved, or it was refused and a later result was taken."""


HELD = (State.WITHHELD, State.UNMATCHED, State.REFUSED)
"""Offered again at each push, since the model or the catalog may have changed."""


@dataclass(frozen=True, slots=True)
class Note:
    result: int
    fate: State
    message: str = ""
    assertion: str | None = None
    """The id that it was delivered under."""


class Receipts:
    def __init__(self, store: Store, org: str, catalog: str) -> None:
        self._store = store
        self._target = {"org": org, "catalog": catalog}
        self._own = and_(receipts.c.org == org, receipts.c.catalog == catalog)
        self._joined = results.outerjoin(
            receipts, and_(self._own, receipts.c.result == results.c.id)
        )
        self._of_org = results.c.org == org

    def outstanding(self) -> list[tuple[StoredResult, Note]]:
        """Oldest first."""
        statement = (
            select(results.c.id, receipts.c.fate, receipts.c.message, *RESULT_COLUMNS)
            .select_from(self._joined)
            .where(self._of_org, or_(receipts.c.fate.is_(None), receipts.c.fate.in_(HELD)))
            .order_by(results.c.at_ms, results.c.id)
        )
        rows = self._store.run(lambda connection: connection.execute(statement).all())
        return [
            (StoredResult(*row[3:]), Note(row.id, State(row.fate or "waiting"), row.message or ""))
            for row in rows
        ]

    def of(self, ids: Collection[int]) -> dict[int, Note]:
        statement = select(receipts).where(self._own, receipts.c.result.in_(list(ids)))
        rows = self._store.run(lambda connection: connection.execute(statement).all())
        return {row.result: Note(row.result, State(row.fate), row.message) for row in rows}

    def tally(self) -> Counter[State]:
        statement = select(receipts.c.fate, func.count()).select_from(self._joined)
        grouped = statement.where(self._of_org).group_by(receipts.c.fate)
        rows = self._store.run(lambda connection: connection.execute(grouped).all())
        return Counter({State(fate or "waiting"): count for fate, count in rows})

    def record(self, notes: Sequence[Note]) -> None:
        """Noting one as waiting takes its receipt away."""
        rows = [self._target | asdict(each) for each in notes if each.fate is not State.WAITING]
        owed = [{"owed": each.result} for each in notes if each.fate is State.WAITING]

        def write(connection: Connection) -> None:
            if owed:
                one = receipts.c.result == bindparam("owed")
                connection.execute(delete(receipts).where(self._own, one), owed)
            upsert(connection, receipts, rows)

        if notes:
            self._store.run(write)

    def keep_only(self, assertions: Collection[str]) -> None:
        """A retired assertion takes its results along, so they are owed again should it return."""
        known = select(receipts.c.assertion).where(self._own, receipts.c.assertion.is_not(None))
        forget = delete(receipts).where(self._own, receipts.c.assertion == bindparam("retired"))

        def narrow(connection: Connection) -> None:
            if retired := set(connection.scalars(known.distinct())) - set(assertions):
                connection.execute(forget, [{"retired": each} for each in retired])

        self._store.run(narrow)
