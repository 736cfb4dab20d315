import time
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import update

from provisa_dagster.store.leases import LEASE_VARIABLE, Lease
from provisa_dagster.store.schema import leases


def lapse(store):
    store.run(lambda connection: connection.execute(update(leases).values(expires_at=0)))


def test_one_of_many_takers_gets_the_lease(store):
    takers = [Lease(store, "acme", "main") for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(Lease.take, takers)) == 1
    assert Lease(store, "acme", "second").take()
    assert Lease(store, "other", "main").take()


def test_a_lease_that_was_given_back_is_free(store):
    first, second = Lease(store, "acme", "main"), Lease(store, "acme", "main")
    assert first.take()
    with first.kept():
        assert first.held
        assert not second.take()
    assert not first.held
    assert second.take()


def test_a_holder_learns_that_its_lapsed_lease_was_taken_over(store, monkeypatch):
    monkeypatch.setenv(LEASE_VARIABLE, "1")
    first = Lease(store, "acme", "main")
    monkeypatch.delenv(LEASE_VARIABLE)
    second = Lease(store, "acme", "main")
    assert first.take()
    lapse(store)
    assert second.take()
    with first.kept():
        while first.held:
            time.sleep(0.05)
    assert not Lease(store, "acme", "main").take(), "giving back must not free the successor's"
