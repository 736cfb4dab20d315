"""The latest result of each of a connection's checks. None holds a value from a row."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, delete, select, union

from provisa_dagster.store.checks.schema import profiles, results
from provisa_dagster.store.store import Store

Family = Literal["keys", "tests", "anomalies", "freshness"]
Status = Literal["pass", "warn", "fail", "error"]


@dataclass(frozen=True, slots=True)
class CheckResult:
    id: str
    family: Family
    table: str
    """As the model names it, or would."""
    columns: Sequence[str]
    name: str
    kind: str
    status: Status
    """`error`: it could not be run, so nothing is known of the data."""
    at: datetime
    failures: int | None = None
    message: str = ""
    refers_to: str | None = None
    """The other table of a relationship."""
    told: Status = "pass"
    """What the webhook last heard of it."""


@dataclass(frozen=True, slots=True)
class CheckResults:
    store: Store
    org: str
    connection: str

    def latest(self, family: Family | None = None) -> list[CheckResult]:
        own = self._whose() | ({"family": family} if family else {})
        statement = select(results.c.result).filter_by(**own)
        rows = self.store.run(lambda connection: connection.scalars(statement).all())
        found = (CheckResult(**row | {"at": datetime.fromisoformat(row["at"])}) for row in rows)
        return sorted(found, key=lambda each: (each.table, each.name))

    def replace(self, family: Family, fresh: Sequence[CheckResult]) -> None:
        own = self._whose() | {"family": family}
        rows = [own | {"id": each.id, "result": asdict(each)} for each in fresh]

        def write(connection: Connection) -> None:
            connection.execute(delete(results).filter_by(**own))
            if rows:
                connection.execute(results.insert(), rows)

        self.store.run(write)

    def forget(self) -> None:
        statement = delete(results).filter_by(**self._whose())
        self.store.run(lambda connection: connection.execute(statement))

    def _whose(self) -> dict[str, str]:
        return {"org": self.org, "connection": self.connection}


def checked_connections(store: Store) -> dict[str, set[str]]:
    """By org."""
    statement = union(*(select(each.c.org, each.c.connection) for each in (results, profiles)))
    checked: dict[str, set[str]] = {}
    for org, name in store.run(lambda connection: connection.execute(statement).all()):
        checked.setdefault(org, set()).add(name)
    return checked
