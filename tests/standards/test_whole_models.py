import json
from datetime import date
from pathlib import Path

import pytest

from provisa_dagster.snapshot.build import build_snapshot
from provisa_dagster.sources.open import open_source
from tests.make_model import make_model


def snapshot_of(path, role):
    return build_snapshot(open_source(str(path)).load(), role, today=date(2026, 1, 1)).snapshot


def test_the_demo_gives_valid_documents(assert_valid, shared):
    assert_valid(snapshot_of(shared("inputs/provisa-demo.yaml"), "analyst"))


def test_the_example_gives_valid_documents(assert_valid):
    assert_valid(snapshot_of(Path(__file__).parents[2] / "examples/provisa.yaml", "controller"))


@pytest.mark.parametrize("seed", [1, 2])
def test_a_generated_model_gives_valid_documents(assert_valid, tmp_path, seed):
    path = tmp_path / "provisa.json"
    path.write_text(json.dumps(make_model(tables=40, seed=seed)))
    assert_valid(snapshot_of(path, "catalog_reader"))
