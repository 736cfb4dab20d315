"""Accepting, undoing and locking. Each is audited, and moves the org's serial, in one step."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from sqlalchemy import Connection, Row, delete, select

from provisa_dagster.model.accepted import Value
from provisa_dagster.store.audit import Act, insert_act
from provisa_dagster.store.readback.records import Accepted, Decisions, Lock
from provisa_dagster.store.readback.schema import accepted, locks, serials
from provisa_dagster.store.store import Store, insert_into, now

ACCEPT, UNDO, LOCK, UNLOCK = (f"readback.{each}" for each in ("accept", "undo", "lock", "unlock"))


def read_serial(store: Store, org: str) -> int:
    return store.scalar(select(serials.c.serial).where(serials.c.org == org)) or 0


def read_decisions(store: Store, org: str) -> Decisions:
    values = select(accepted).where(accepted.c.org == org).order_by(accepted.c.at, accepted.c.id)
    locked = select(locks.c.catalog, locks.c.table_name, locks.c.actor, locks.c.at)
    locked = locked.where(locks.c.org == org).order_by(locks.c.table_name, locks.c.catalog)
    return store.run(
        lambda connection: Decisions(
            tuple(map(_accepted, connection.execute(values))),
            tuple(Lock(*row) for row in connection.execute(locked)),
        )
    )


def accept_values(
    store: Store,
    by: Act,
    catalog: str,
    table: str,
    values: Mapping[Value, str | None],
    *,
    lock: bool = False,
) -> None:
    """Each of `values` has the model's text that it replaces. `by` gives the org and the actor."""

    def write(connection: Connection) -> None:
        _move_serial(connection, by.org)
        stamp = {"org": by.org, "catalog": catalog, "actor": by.actor, "at": now(connection)}
        for value, replaces in values.items():
            rivals = [accepted.c.id == value.id]
            if value.field == "description":
                rivals = [
                    accepted.c.table_name == table,
                    accepted.c.column_name.is_not_distinct_from(value.column),
                    accepted.c.field == value.field,
                ]
            connection.execute(delete(accepted).where(accepted.c.org == by.org, *rivals))
            where = {"id": value.id, "table_name": table, "column_name": value.column}
            said = {"field": value.field, "text": value.text, "replaces": replaces}
            connection.execute(accepted.insert().values(stamp | where | said))
        if values:
            _audit(connection, by, ACCEPT, table, catalog=catalog, values=_spelt(values))
        if lock:
            _set_lock(connection, replace(by, detail={}), catalog, table, locked=True)

    store.run(write)


def undo_values(store: Store, by: Act, ids: Collection[str]) -> list[Value]:
    """Returns those that were there."""

    def write(connection: Connection) -> list[Value]:
        _move_serial(connection, by.org)
        removal = delete(accepted).where(accepted.c.org == by.org, accepted.c.id.in_(ids))
        gone = [_accepted(row).value for row in connection.execute(removal.returning(accepted))]
        for table in dict.fromkeys(value.table for value in gone):
            _audit(
                connection, by, UNDO, table, values=_spelt([v for v in gone if v.table == table])
            )
        return gone

    return store.run(write)


def set_lock(store: Store, by: Act, catalog: str, table: str, *, locked: bool) -> None:
    def write(connection: Connection) -> None:
        _move_serial(connection, by.org)
        _set_lock(connection, by, catalog, table, locked=locked)

    store.run(write)


def _set_lock(connection: Connection, by: Act, catalog: str, table: str, *, locked: bool) -> None:
    key = {"org": by.org, "catalog": catalog, "table_name": table}
    if locked:
        insert = insert_into(connection, locks).values(**key, actor=by.actor, at=now(connection))
        changed = connection.execute(insert.on_conflict_do_nothing()).rowcount
    else:
        changed = connection.execute(delete(locks).filter_by(**key)).rowcount
    if changed:
        _audit(connection, by, LOCK if locked else UNLOCK, table, catalog=catalog)


def _move_serial(connection: Connection, org: str) -> None:
    """It goes first: the row's lock makes the org's other writers wait."""
    insert = insert_into(connection, serials).values(org=org, serial=1)
    following = {"serial": serials.c.serial + 1}
    connection.execute(insert.on_conflict_do_update(index_elements=["org"], set_=following))


def _audit(connection: Connection, by: Act, action: str, table: str, **detail: object) -> None:
    insert_act(connection, replace(by, action=action, subject=table, detail=detail | by.detail))


def _spelt(values: Collection[Value]) -> list[str]:
    return [f"{each.field} of {each.column or 'the table'}: {each.text}" for each in values]


def _accepted(row: Row[tuple[object, ...]]) -> Accepted:
    value = Value(row.table_name, row.column_name, row.field, row.text)
    return Accepted(value, row.replaces, row.catalog, row.actor, row.at)
