"""Where state lives. Cheap to import, so that a command can ask before it loads SQLAlchemy."""

import os
import re
from pathlib import Path

HOME_VARIABLE = "PROVISA_DAGSTER_HOME"
DATABASE_VARIABLE = "PROVISA_DAGSTER_DATABASE_URL"


def home() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or ".provisa-dagster").expanduser().resolve()


def postgres_url() -> str | None:
    url = os.environ.get(DATABASE_VARIABLE)
    return with_driver(url) if url else None


def with_driver(url: str) -> str:
    """SQLAlchemy's default Postgres driver is not the one that Dagster installs."""
    return re.sub(r"^postgres(ql)?://", "postgresql+psycopg2://", url)


def sqlite_file() -> Path:
    return home() / "store.db"


def store_exists() -> bool:
    return postgres_url() is not None or sqlite_file().exists()
