"""The Dagster instance that our commands share, inside the state folder."""

from importlib.resources import files
from pathlib import Path

import dagster as dg

from provisa_dagster.store.location import home


def instance_folder() -> Path:
    folder = home() / "dagster"
    folder.mkdir(parents=True, exist_ok=True)
    settings = folder / "dagster.yaml"
    if not settings.exists():
        settings.write_bytes(files("provisa_dagster.runs").joinpath("dagster.yaml").read_bytes())
    return folder


def open_instance() -> dg.DagsterInstance:
    return dg.DagsterInstance.from_config(str(instance_folder()))
