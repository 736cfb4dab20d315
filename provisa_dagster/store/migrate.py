"""Brings the store's tables up to date, one process at a time."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from provisa_dagster.problems import BadInput

VERSION_TABLE = "provisa_alembic_version"
_MIGRATIONS = Path(__file__).with_name("migrations")
_ADVISORY_LOCK = 0x70726F76


def migrate(connection: Connection) -> None:
    versions = sorted(path.name[:4] for path in _MIGRATIONS.glob("versions/[0-9]*.py"))
    current = _version(connection)
    if current == versions[-1]:
        return
    if current is not None and current not in versions:
        raise BadInput("the store was written by a newer provisa-dagster; upgrade this one")

    from alembic import command  # slow to import, and seldom needed
    from alembic.config import Config

    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(text("SELECT pg_advisory_xact_lock(:id)"), {"id": _ADVISORY_LOCK})
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")


def _version(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    version: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return version
