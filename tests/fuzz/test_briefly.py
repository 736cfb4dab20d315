import logging
from random import Random

from tests.fuzz import lineage, models


def test_damaged_models(tmp_path):
    assert 20 < sum(models.attempt(Random(seed), tmp_path) for seed in range(200)) < 180


def test_damaged_sql(tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    assert 50 < sum(lineage.attempt(Random(seed), tmp_path) for seed in range(1_500)) < 1_400
    assert "canary" not in caplog.text
