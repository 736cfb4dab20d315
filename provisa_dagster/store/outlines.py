"""One row per served org, from which Dagster's definitions are built without parsing a model."""

from typing import Any

from sqlalchemy import Connection, delete, select

from provisa_dagster.store.schema import outlines
from provisa_dagster.store.store import Store, insert_into


def read_outlines(store: Store, org: str | None = None) -> list[dict[str, Any]]:
    statement = select(outlines) if org is None else select(outlines).where(outlines.c.org == org)
    rows = store.run(lambda connection: connection.execute(statement).all())
    return [{"org": row.org, "revision": row.revision, **row.document} for row in rows]


def write_outline(store: Store, org: str, revision: str | None, **document: Any) -> None:
    def upsert(connection: Connection) -> None:
        values = {"revision": revision, "document": document}
        insert = insert_into(connection, outlines).values(org=org, **values)
        connection.execute(insert.on_conflict_do_update(index_elements=["org"], set_=values))

    store.run(upsert)


def delete_outline(store: Store, org: str) -> None:
    store.run(lambda connection: connection.execute(delete(outlines).where(outlines.c.org == org)))
