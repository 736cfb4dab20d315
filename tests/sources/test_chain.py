"""A model goes from YAML through every other source, and gives the same snapshots at each."""

import os
from datetime import date

import pytest

from provisa_dagster.snapshot.build import build_snapshot
from provisa_dagster.snapshot.document import snapshot_json
from provisa_dagster.sources.open import open_source
from provisa_dagster.sources.portable import typed
from provisa_dagster.sources.writing import to_yaml
from tests.cli.conftest import cli  # noqa: F401
from tests.make_model import make_model
from tests.servers.model_api import LiveProvisa, WorkspaceService
from tests.sources.homes import home_of
from tests.store.conftest import postgres  # noqa: F401

live = pytest.mark.live
TABLES = int(os.environ.get("PROVISA_TEST_CHAIN_TABLES", 40))


def snapshots(location, roles):
    """With the tables that are in no product too, so that all of the model is compared."""
    model = open_source(location).load()
    scoped = (
        build_snapshot(model, role, ("*",), today=date(2030, 1, 1), every_table=True)
        for role in roles
    )
    return [(each.snapshot, snapshot_json(each.snapshot, each.warnings)) for each in scoped]


@pytest.mark.parametrize(
    ("tables", "kind"),
    [
        ("demo", "sqlite"),
        (20, "sqlite"),
        pytest.param("demo", "postgres", marks=live),
        pytest.param(TABLES, "postgres", marks=live),
    ],
)
def test_the_snapshots_are_identical_at_every_step(cli, shared, request, tmp_path, tables, kind):  # noqa: F811
    if tables == "demo":
        start, roles = str(shared("inputs/provisa-demo.yaml")), ("org_admin", "analyst")
    else:
        start, roles = "model.yaml", ("catalog_reader",)
        (tmp_path / start).write_bytes(to_yaml(make_model(tables)))
    wanted = snapshots(start, roles)
    assert all(len(snapshot.tables) > 5 for snapshot, _ in wanted)

    def step(*command, to):
        done = cli("model", *command, to)
        assert done.status == 0, done.err
        assert snapshots(to, roles) == wanted, to

    step("convert", start, to="model.xlsx")
    step("convert", "model.xlsx", to="model.json")
    with home_of(kind, request, tmp_path) as database:
        step("import", "model.json", "--to", to=database.location)
        source = open_source(database.location)
        org, data = source.load().org, typed(source.document().data)
    for server in (WorkspaceService(), LiveProvisa()):
        with server:
            server.put(org, data)
            assert snapshots(server.location(org), roles) == wanted, type(server).__name__
