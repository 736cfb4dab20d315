"""The version of the tables. It has its own name, so one database can hold the store too."""

import threading
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from provisa_dagster.problems import BadInput

VERSION_TABLE = "provisa_models_alembic_version"
_MIGRATIONS = Path(__file__).with_name("migrations")
_ADVISORY_LOCK = 0x70726F78
_migrating = threading.Lock()  # Alembic keeps the migration in progress in module globals.


def is_current(connection: Connection, where: str) -> bool:
    """Whether the tables are there, as this release has them."""
    if not inspect(connection).has_table(VERSION_TABLE):
        return False
    found = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    known = sorted(path.name[:4] for path in _MIGRATIONS.glob("versions/[0-9]*.py"))
    if found is not None and found not in known:
        raise BadInput(f"{where} was written by a newer provisa-dagster; upgrade this one")
    return bool(found == known[-1])


def migrate(connection: Connection, where: str) -> None:
    """Call it in a writing transaction."""
    if is_current(connection, where):
        return

    from alembic import command  # slow to import, and seldom needed
    from alembic.config import Config

    if connection.dialect.name == "postgresql":
        connection.execute(text("SELECT pg_advisory_xact_lock(:id)"), {"id": _ADVISORY_LOCK})
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    with _migrating:
        command.upgrade(config, "head")
