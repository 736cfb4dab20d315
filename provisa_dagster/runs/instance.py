"""The Dagster instance that our commands share: in the state folder, or in the store's Postgres."""

import os
from importlib.resources import files
from pathlib import Path
from typing import Any

import dagster as dg
import yaml

from provisa_dagster.problems import BadInput
from provisa_dagster.sources.file.reader import read_document
from provisa_dagster.store.exclusion import exclusively
from provisa_dagster.store.location import home, postgres_url
from provisa_dagster.store.store import Store

URL_VARIABLE = "PROVISA_DAGSTER_INSTANCE_URL"
"""The store's URL as Dagster needs it, with its driver named."""


def instance_folder() -> Path:
    return home() / ("dagster-postgres" if postgres_url() else "dagster")


def open_instance(store: Store) -> dg.DagsterInstance:
    """Creates it if need be, which Dagster cannot do in two processes at once."""
    return exclusively(store, _open)


def upgrade_instance(store: Store) -> None:
    def upgrade() -> None:
        with _open() as instance:
            instance.upgrade()

    exclusively(store, upgrade)


def instance_settings() -> dict[str, Any]:
    """Ours, with any top-level key replaced by that of a `dagster.yaml` in the state folder."""
    settings: dict[str, Any] = yaml.safe_load(
        files("provisa_dagster.runs").joinpath("dagster.yaml").read_bytes()
    )
    if postgres_url():
        settings["storage"] = {"postgres": {"postgres_url": {"env": URL_VARIABLE}}}
    own = home() / "dagster.yaml"
    if not own.exists():
        return settings
    read_document(own)  # for its messages; our reader's numbers and dates are not Dagster's
    overrides: dict[str, Any] = yaml.safe_load(own.read_bytes())
    return settings | overrides


def _open() -> dg.DagsterInstance:
    if url := postgres_url():
        os.environ[URL_VARIABLE] = url
    folder = instance_folder()
    try:
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(exist_ok=True)
        draft = folder / "dagster.yaml.new"
        notice = "# Rewritten at every start. Put your own settings in ../dagster.yaml.\n"
        draft.write_text(notice + yaml.safe_dump(instance_settings()))
        draft.replace(folder / "dagster.yaml")
        return dg.DagsterInstance.from_config(str(folder))
    except OSError as error:
        raise BadInput(f"cannot write to {folder}: {error.strerror}") from None
    except dg.DagsterInvalidConfigError as error:
        causes = "; ".join(each.message for each in error.errors) or error.message
        raise BadInput(f"{home() / 'dagster.yaml'}: {causes}") from None
