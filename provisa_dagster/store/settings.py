"""Each org's saved settings: one document, and a serial that counts its writes."""

from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, select

from provisa_dagster.store import location
from provisa_dagster.store.audit import Act, insert_act
from provisa_dagster.store.schema import settings
from provisa_dagster.store.store import Store, insert_into


def read_settings(store: Store, org: str) -> tuple[int, dict[str, Any]]:
    statement = select(settings.c.serial, settings.c.document).where(settings.c.org == org)
    row = store.run(lambda connection: connection.execute(statement).first())
    return (row.serial, row.document) if row else (0, {})


def write_settings(store: Store, serial: int, document: dict[str, Any], act: Act) -> bool:
    """Replace what was read at `serial`, and audit it. False if somebody else was first."""

    def write(connection: Connection) -> bool:
        values = {"serial": serial + 1, "document": document}
        insert = insert_into(connection, settings).values(org=act.org, **values)
        upsert = insert.on_conflict_do_update(
            index_elements=["org"], set_=values, where=settings.c.serial == serial
        )
        if connection.scalar(upsert.returning(settings.c.serial)) is None:
            return False
        insert_act(connection, act)
        return True

    return store.run(write)


def orgs_with_settings(store: Store) -> list[str]:
    return store.run(lambda connection: list(connection.scalars(select(settings.c.org))))


def glancing_store() -> Store:
    """For the frequent, brief reads of code that has no store of its own. Do not close it."""
    return _kept(location.postgres_url() or str(location.sqlite_file()))


@lru_cache(maxsize=1)
def _kept(_where: str) -> Store:
    return Store.open(keep_file_open=False)
