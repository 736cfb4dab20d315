"""Each connection's saved extractions, numbered from 1, and the history of its tables."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, Table, and_, delete, select
from sqlalchemy.exc import IntegrityError

from provisa_dagster.connectors.found import Extraction, Relation
from provisa_dagster.store.harvest.schema import inventory, snapshots
from provisa_dagster.store.store import Store, insert_into, now

_HEAD = [snapshots.c[name] for name in ("number", "taken_at", "name", "run_id", "counts")]
History = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Head:
    """What a list of snapshots says of each."""

    number: int
    taken_at: datetime
    name: str | None
    run_id: str | None
    counts: dict[str, int]


@dataclass(frozen=True, slots=True)
class Harvested:
    head: Head
    extraction: Extraction


@dataclass(frozen=True, slots=True)
class Snapshots:
    """Those of one connection."""

    store: Store
    org: str
    connection: str

    def read(self, number: int | None = None) -> Harvested | None:
        """By default, the latest."""
        statement = select(*_HEAD, snapshots.c.extraction).where(self._own(snapshots))
        if number is not None:
            statement = statement.where(snapshots.c.number == number)
        latest = statement.order_by(snapshots.c.number.desc()).limit(1)
        row = self.store.run(lambda connection: connection.execute(latest).first())
        if row is None:
            return None
        return Harvested(_head(row), _codec().validate_json(zlib.decompress(row.extraction)))

    def heads(self, limit: int, before: int | None = None) -> list[Head]:
        """Newest first."""
        statement = select(*_HEAD).where(self._own(snapshots))
        if before is not None:
            statement = statement.where(snapshots.c.number < before)
        newest = statement.order_by(snapshots.c.number.desc()).limit(limit)
        return self.store.run(lambda connection: list(map(_head, connection.execute(newest))))

    def histories(self, only: Relation | None = None) -> dict[Relation, History]:
        """Of every table that was ever seen, or of one."""
        statement = select(inventory).where(self._own(inventory))
        if only is not None:
            statement = statement.filter_by(**_key(only))
        rows = self.store.run(lambda connection: connection.execute(statement).all())
        return {Relation(row.schema, row.name, row.database): row.history for row in rows}

    def add(
        self,
        number: int,
        extraction: Extraction,
        counts: dict[str, int],
        histories: Mapping[Relation, History | None],
        *,
        name: str | None = None,
        run_id: str | None = None,
    ) -> Head | None:
        """All or nothing. None if the number is taken. A history of None is taken away."""
        whose = {"org": self.org, "connection": self.connection}
        packed = zlib.compress(_codec().dump_json(extraction, exclude_defaults=True), 3)
        values = {"number": number, "name": name, "run_id": run_id, "counts": counts}
        rows = [whose | _key(at) | {"history": each} for at, each in histories.items() if each]

        def write(connection: Connection) -> Head:
            insert = snapshots.insert().values(
                **whose, **values, taken_at=now(connection), extraction=packed
            )
            head = _head(connection.execute(insert.returning(*_HEAD)).one())
            for relation in (at for at, each in histories.items() if each is None):
                connection.execute(delete(inventory).filter_by(**whose, **_key(relation)))
            if rows:
                new = insert_into(connection, inventory)
                upsert = new.on_conflict_do_update(
                    index_elements=list(inventory.primary_key),
                    set_={"history": new.excluded.history},
                )
                connection.execute(upsert, rows)
            return head

        try:
            return self.store.run(write)
        except IntegrityError:
            return None

    def forget(self) -> None:
        def write(connection: Connection) -> None:
            for table in (snapshots, inventory):
                connection.execute(delete(table).where(self._own(table)))

        self.store.run(write)

    def _own(self, table: Table) -> ColumnElement[bool]:
        return and_(table.c.org == self.org, table.c.connection == self.connection)


def _head(row: Any) -> Head:
    taken_at = datetime.fromtimestamp(row.taken_at, UTC)
    return Head(row.number, taken_at, row.name, row.run_id, row.counts)


def _key(relation: Relation) -> dict[str, Any]:
    return {"database": relation.database, "schema": relation.schema, "name": relation.name}


@cache
def _codec() -> TypeAdapter[Extraction]:
    return TypeAdapter(Extraction)
