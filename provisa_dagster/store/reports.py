"""How each target's publishes ended."""

from typing import Any

from sqlalchemy import Connection, select

from provisa_dagster.store.schema import reports
from provisa_dagster.store.store import Store, now


def save_report(store: Store, org: str, run_id: str, document: dict[str, Any]) -> None:
    def save(connection: Connection) -> None:
        connection.execute(
            reports.insert().values(
                org=org,
                catalog=document["catalog"],
                run_id=run_id,
                ended_at=now(connection),
                ok=document["ok"],
                document=document,
            )
        )

    store.run(save)


def reports_of_run(store: Store, run_id: str) -> list[dict[str, Any]]:
    statement = select(reports.c.document).where(reports.c.run_id == run_id).order_by(reports.c.id)
    return store.run(lambda connection: list(connection.scalars(statement)))


def recent_reports(store: Store, org: str, catalog: str | None, limit: int) -> list[dict[str, Any]]:
    """Newest first, each with its `run_id` and `ended_at`."""
    wanted = [reports.c.org == org] + ([] if catalog is None else [reports.c.catalog == catalog])
    statement = select(reports).where(*wanted).order_by(reports.c.id.desc()).limit(limit)
    rows = store.run(lambda connection: connection.execute(statement).all())
    return [row.document | {"run_id": row.run_id, "ended_at": row.ended_at} for row in rows]
