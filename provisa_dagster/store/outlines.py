"""One row per served org, from which Dagster's definitions are built without parsing a model."""

from typing import Any

from sqlalchemy import delete, select

from provisa_dagster.store.schema import outlines
from provisa_dagster.store.store import Store, upsert


def read_outlines(store: Store, org: str | None = None) -> list[dict[str, Any]]:
    statement = select(outlines) if org is None else select(outlines).where(outlines.c.org == org)
    rows = store.run(lambda connection: connection.execute(statement).all())
    return [{"org": row.org, "revision": row.revision, **row.document} for row in rows]


def write_outline(store: Store, org: str, revision: str | None, **document: Any) -> None:
    row = {"org": org, "revision": revision, "document": document}
    store.run(lambda connection: upsert(connection, outlines, [row]))


def delete_outline(store: Store, org: str) -> None:
    store.run(lambda connection: connection.execute(delete(outlines).where(outlines.c.org == org)))
