"""Keeps the store small."""

from sqlalchemy import Connection, delete, func, select

from provisa_dagster.store.schema import changes, deliveries, reports
from provisa_dagster.store.store import Store, now


def prune(store: Store, keep_seconds: float) -> None:
    """Delete old records and reports, but nothing still owed, nor a target's last report."""

    def delete_old(connection: Connection) -> None:
        cutoff = now(connection) - keep_seconds
        owed = select(deliveries.c.change).where(deliveries.c.due_at.is_not(None))
        old = (changes.c.added_at < cutoff, changes.c.taken, changes.c.id.not_in(owed))
        connection.execute(delete(changes).where(*old))
        connection.execute(
            delete(deliveries).where(deliveries.c.change.not_in(select(changes.c.id)))
        )
        latest = select(func.max(reports.c.id)).group_by(reports.c.org, reports.c.catalog)
        connection.execute(
            delete(reports).where(reports.c.ended_at < cutoff, reports.c.id.not_in(latest))
        )

    store.run(delete_old)
