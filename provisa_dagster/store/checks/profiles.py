"""Each table's profiles. Minimum, maximum and mean are values from the data, and can be purged."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, and_, bindparam, delete, func, select

from provisa_dagster.store.checks.schema import profiles, ranges
from provisa_dagster.store.quality.results import EPOCH
from provisa_dagster.store.store import Store

_KEEP = timedelta(days=90)
_MILLISECOND = timedelta(milliseconds=1)
RangedColumn = tuple[str, str, str]
"""A connection, a table and a column."""


@dataclass(frozen=True, slots=True)
class Counts:
    nulls: int
    distinct: int | None
    """Among the sampled rows. None for a type whose values cannot be compared."""


@dataclass(frozen=True, slots=True)
class Range:
    minimum: float | None
    maximum: float | None
    mean: float | None


@dataclass(frozen=True, slots=True)
class Profile:
    table: str
    at: datetime
    rows: int
    sampled: int
    columns: Mapping[str, Counts]
    ranges: Mapping[str, Range] = field(default_factory=dict)

    def null_percent(self, column: str) -> float:
        return 100 * self.columns[column].nulls / self.rows if self.rows else 0.0


@dataclass(frozen=True, slots=True)
class Profiles:
    store: Store
    org: str
    connection: str

    def latest(self) -> dict[str, Profile]:
        """By table, without their ranges."""
        c, own = profiles.c, self._whose()
        times = select(c.table_name, func.max(c.at_ms).label("at_ms")).filter_by(**own)
        last = times.group_by(c.table_name).subquery()
        same = and_(c.table_name == last.c.table_name, c.at_ms == last.c.at_ms)
        statement = select(profiles).filter_by(**own).join(last, same)
        rows = self.store.run(lambda connection: connection.execute(statement).all())
        return {row.table_name: _profile(row, {}) for row in rows}

    def history(self, table: str, limit: int) -> list[Profile]:
        """Newest first."""
        own = self._whose() | {"table_name": table}
        newest = select(profiles).filter_by(**own).order_by(profiles.c.at_ms.desc()).limit(limit)

        def read(connection: Connection) -> list[Profile]:
            rows = connection.execute(newest).all()
            by_time: dict[int, dict[str, Range]] = {row.at_ms: {} for row in rows}
            since = ranges.c.at_ms >= min(by_time, default=0)
            for row in connection.execute(select(ranges).filter_by(**own).where(since)):
                figures = Range(row.minimum, row.maximum, row.mean)
                by_time.setdefault(row.at_ms, {})[row.column_name] = figures
            return [_profile(row, by_time[row.at_ms]) for row in rows]

        return self.store.run(read)

    def add(self, taken: Sequence[Profile]) -> None:
        own = self._whose()
        counts: list[dict[str, Any]] = []
        values: list[dict[str, Any]] = []
        for each in taken:
            key = own | {"table_name": each.table, "at_ms": _ms(each.at)}
            columns = [[name, c.nulls, c.distinct] for name, c in each.columns.items()]
            counts.append(key | {"counts": [each.rows, each.sampled, columns]})
            values += [key | {"column_name": name} | asdict(r) for name, r in each.ranges.items()]

        def write(connection: Connection) -> None:
            for table, rows in ((profiles, counts), (ranges, values)):
                old = table.c.at_ms < _ms(taken[0].at - _KEEP)
                connection.execute(delete(table).filter_by(**own).where(old))
                if rows:
                    connection.execute(table.insert(), rows)

        if taken:
            self.store.run(write)

    def forget(self) -> None:
        def write(connection: Connection) -> None:
            for table in (profiles, ranges):
                connection.execute(delete(table).filter_by(**self._whose()))

        self.store.run(write)

    def _whose(self) -> dict[str, str]:
        return {"org": self.org, "connection": self.connection}


def ranged_columns(store: Store, org: str) -> list[RangedColumn]:
    named = select(ranges.c.connection, ranges.c.table_name, ranges.c.column_name)
    statement = named.filter_by(org=org).distinct()
    return store.run(lambda connection: [(a, b, c) for a, b, c in connection.execute(statement)])


def drop_ranges(store: Store, org: str, columns: Collection[RangedColumn]) -> None:
    """From every profile that was ever taken of them."""
    statement = delete(ranges).filter_by(
        org=org, connection=bindparam("a"), table_name=bindparam("b"), column_name=bindparam("c")
    )
    if rows := [dict(zip("abc", each, strict=True)) for each in columns]:
        store.run(lambda connection: connection.execute(statement, rows))


def _ms(at: datetime) -> int:
    return (at - EPOCH) // _MILLISECOND


def _profile(row: Row[Any], figures: Mapping[str, Range]) -> Profile:
    rows, sampled, columns = row.counts
    counts = {name: Counts(nulls, distinct) for name, nulls, distinct in columns}
    return Profile(row.table_name, EPOCH + row.at_ms * _MILLISECOND, rows, sampled, counts, figures)
