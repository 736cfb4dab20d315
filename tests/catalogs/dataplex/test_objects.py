"""Which tables have a BigQuery object."""

from types import SimpleNamespace

import pytest

from provisa_dagster.catalogs.dataplex.objects import Objects
from provisa_dagster.snapshot.types import Address


def object_of(name):
    address = Address("bigquery", "acme", "sales", name, "table", "bigquery")
    return Objects(False, None).of(SimpleNamespace(name="t", address=address))


@pytest.mark.parametrize("name", ["order lines-2", "注文", "é" * 512], ids=lambda name: name[:5])
def test_a_legal_name_is_kept(name):
    assert object_of(name) == {"project": "acme", "dataset": "sales", "table": name}


@pytest.mark.parametrize("name", ["a/b", "é" * 513], ids=lambda name: name[:5])
def test_a_name_that_bigquery_refuses_is_left_out(name):
    assert "BigQuery allows no table named" in object_of(name).message
