import pytest

from provisa_dagster.store.ledger import Ledger, Site
from provisa_dagster.store.store import Store
from tests.publish.scripted import Scripted


@pytest.fixture
def catalog():
    with Store.open() as store:
        ledger = Ledger(store, "acme", "main", Site("scripted", "memory", "acme"))
        ledger.claim()
        yield Scripted(ledger)
