"""`model convert`, and the commands on folders, lists and workbooks."""

import json
import os
import shutil
from pathlib import Path

import pytest

from provisa_dagster.sources.writing import to_yaml
from tests.cli.test_plan import git
from tests.conformance.shop import CUSTOMERS
from tests.make_model import make_model

EXAMPLE = Path(__file__).parents[2] / "examples" / "provisa.yaml"


def assert_each_format_gives_the_same(cli, model, role):
    first = cli("snapshot", model, "--role", role)
    assert first.status == 0 and json.loads(first.out)["tables"]
    assert cli("model", "convert", model, "direct.json").status == 0
    for converted in ("model.xlsx", "model.json", "model.yaml"):
        assert cli("model", "convert", model, converted).status == 0
        assert cli("snapshot", converted, "--role", role).out == first.out
        model = converted
    assert json.loads(Path("model.json").read_text()) == json.loads(Path("direct.json").read_text())


def test_the_example_is_the_same_in_each_format(cli):
    assert_each_format_gives_the_same(cli, str(EXAMPLE), "catalog_reader")


def test_the_provisa_demo_is_the_same_in_each_format(cli, shared):
    assert_each_format_gives_the_same(cli, str(shared("inputs/provisa-demo.yaml")), "analyst")


@pytest.mark.parametrize("tables", [60, pytest.param(1000, marks=pytest.mark.live)])
def test_a_generated_model_is_the_same_in_each_format(cli, tables):
    Path("generated.yaml").write_bytes(to_yaml(make_model(tables)))
    assert_each_format_gives_the_same(cli, "generated.yaml", "catalog_reader")


def test_converting_keeps_references_and_leaves_secrets_out(cli, shop, monkeypatch):
    monkeypatch.setenv("ERP_HOST", "resolved")
    shop["sources"][0] |= {"host": "${env:ERP_HOST}", "password": "hunter2", "token": "${UNSET}"}
    shop.save()
    status, out, err = cli("model", "convert", "shop.json", "new/shop.yaml")
    written = Path("new/shop.yaml").read_text()
    assert status == 0 and "1 secret left out" in out
    assert "warning: sources[0].password: A secret is left out" in err
    assert "${env:ERP_HOST}" in written and "${UNSET}" in written
    assert "hunter2" not in written + out + err


@pytest.mark.parametrize(
    ("model", "out", "says"),
    [
        ("shop.json", "shop.csv", "must end in .yaml"),
        ("shop.json", "./shop.json", "is the model itself"),
        (".", "all.yaml", "would become a shard"),
        ("shop.json", "shop.json/a.yaml", "cannot write"),
        ("shop.json", "postgresql://me:hunter2@db/a.json", "use `model import"),
        ("broken.yaml", "shop.json", "Broken YAML"),
    ],
)
def test_a_conversion_that_cannot_be_made_changes_nothing(cli, shop, model, out, says):
    Path("broken.yaml").write_text("tables: [")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, _, err = cli("model", "convert", model, out)
    assert status == 2 and says in err and "hunter2" not in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_folder_can_be_published_into_itself(cli, shop):
    assert cli("publish", ".").status == 0
    assert list(Path("out").rglob("*.yaml"))
    assert "No changes" in cli("plan", ".").out


@pytest.mark.parametrize("model", ["model", f"model/shop.xlsx{os.pathsep}model/more"])
def test_a_plan_compares_shards_with_a_git_ref_or_another_folder(cli, shop, model):
    git("init")
    git("commit", "--allow-empty", "-m", "before the model")
    shop["catalogs"][0]["path"] = str(Path("out").resolve())
    rules = {"rls_rules": shop.pop("rls_rules")}
    shop.save()
    cli("model", "convert", "shop.json", "model/shop.xlsx")
    Path("model/more").mkdir()
    Path("model/more/règles.json").write_text(json.dumps(rules))
    git("add", ".")
    git("commit", "-m", "the model")
    shutil.copytree("model", "old")
    assert "Nothing widens" in cli("plan", model, "--against", "HEAD", "--markdown").out

    Path("model/more/règles.json").unlink()
    Path("model/more/none.yaml").write_text("rls_rules: []")
    for old in ("HEAD", "old", f"old/more{os.pathsep}old/shop.xlsx"):
        status, out, _ = cli("plan", model, "--against", old, "--fail-on-widening")
        assert status == 1 and "Widens, in 1 place" in out and "row rule removed" in out
    assert f"{CUSTOMERS}: table shown" in cli("plan", model, "--against", "HEAD~1").out
    git("branch", "old")
    assert "both a folder and a git ref" in cli("plan", model, "--against", "old").err
