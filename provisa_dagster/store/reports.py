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
