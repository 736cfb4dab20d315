from pathlib import Path

import pytest
import yaml

from tests.lineage.tracing import run, sources

CASES = yaml.safe_load(Path(__file__).with_name("cases.yaml").read_bytes())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_every_output_has_exactly_its_sources(case):
    result = run(case["sql"], case["tables"])
    assert result.problems == ()
    assert list(sources(result).items()) == list(case["expected"].items())
    assert result.tables == set(case["tables"])
