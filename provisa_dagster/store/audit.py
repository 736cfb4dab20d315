"""Who did what, and when. An entry names a credential that changed, never its value."""

import getpass
from dataclasses import asdict, dataclass, field
from typing import Any

from sqlalchemy import Connection, select

from provisa_dagster.store.schema import audit
from provisa_dagster.store.store import Store, now


@dataclass(frozen=True, slots=True)
class Act:
    org: str
    actor: str
    action: str
    subject: str | None = None
    detail: dict[str, Any] = field(default_factory=dict)


def operator() -> str:
    """The actor of a command run on the server."""
    try:
        return f"command line ({getpass.getuser()})"
    except (KeyError, OSError):  # a container's user may have no name
        return "command line"


def record(store: Store, act: Act) -> None:
    store.run(lambda connection: insert_act(connection, act))


def insert_act(connection: Connection, act: Act) -> None:
    connection.execute(audit.insert().values(**asdict(act), at=now(connection)))


def read_audit(store: Store, org: str, limit: int, before: int | None) -> list[dict[str, Any]]:
    """Newest first."""
    statement = select(audit).where(audit.c.org == org).order_by(audit.c.id.desc()).limit(limit)
    if before is not None:
        statement = statement.where(audit.c.id < before)
    return store.run(lambda connection: [row._asdict() for row in connection.execute(statement)])
