import json
from pathlib import Path
from typing import NamedTuple

import pytest

from provisa_dagster.cli.main import main
from tests.conformance.shop import Shop
from tests.servers.harness import settings_for


class Result(NamedTuple):
    status: int
    out: str
    err: str


class SavedShop(Shop):
    def save(self, name="shop.json"):
        Path(name).write_text(json.dumps(self, indent=1))


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main(arguments)
        return Result(status, *capfd.readouterr())

    return run


@pytest.fixture
def shop(cli):
    """A model in shop.json that publishes to the folder `out`."""
    model = SavedShop()
    model.update(settings_for("files", path="out"))
    model.save()
    return model
