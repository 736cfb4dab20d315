from dataclasses import replace

import pytest

from provisa_dagster.catalogs.protocol import Binding
from provisa_dagster.store.ledger import Ledger, Site, SiteTaken
from provisa_dagster.store.sharing import live_shares

SITE = Site("openlineage", "http://catalog.test", "acme")
ORDERS = Binding(
    "table:o'; DROP--注文",
    "table",
    "db.public.orders",
    "id-1",
    {"text": "a\u0000b", "numbers": [1, 2.5, None]},
    frozenset({"table:db.public.orders"}),
    needs=("schema",),
    after=("tag",),
    locks=("db",),
)


def claimed(store, org="acme", catalog="main", site=SITE):
    ledger = Ledger(store, org, catalog, site)
    ledger.claim()
    return ledger


def test_a_binding_comes_back_whole_and_can_be_replaced_and_forgotten(store):
    ledger = claimed(store)
    ledger.record([replace(ORDERS, body=None, remote_id=None)])
    assert ledger.bindings()[ORDERS.key].body is None
    ledger.record([ORDERS])
    assert ledger.bindings() == {ORDERS.key: ORDERS}
    ledger.forget([ORDERS.key])
    assert ledger.bindings() == {}


def test_orgs_and_catalogs_do_not_see_each_others_bindings(store):
    claimed(store).record([ORDERS])
    assert claimed(store, org="other", site=replace(SITE, namespace="other")).bindings() == {}
    assert claimed(store, catalog="second", site=replace(SITE, address="/else")).bindings() == {}


def test_bindings_are_void_at_a_new_address_but_lost_only_once_it_is_claimed(store):
    claimed(store).record([ORDERS])
    moved = Ledger(store, "acme", "main", replace(SITE, address="http://typo.test"))
    assert moved.bindings() == {}
    assert Ledger(store, "acme", "main", SITE).bindings() == {ORDERS.key: ORDERS}
    assert moved.claim() == SITE
    assert claimed(store).bindings() == {}


def test_a_catalog_whose_id_changed_keeps_its_bindings(store):
    ledger = claimed(store)
    ledger.record([ORDERS])
    ledger.remember({"db.public.orders": {}}, revision="r1")
    renamed = claimed(store, catalog="renamed")
    assert renamed.bindings() == {ORDERS.key: ORDERS}
    assert renamed.exposure() == {"db.public.orders": {}}


def test_a_site_belongs_to_one_org_until_it_is_released(store):
    first = claimed(store)
    with pytest.raises(SiteTaken, match="namespace"):
        claimed(store, org="other")
    first.release()
    assert claimed(store, org="other").bindings() == {}


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_a_share_is_live_while_it_holds_something_of_ours(store):
    claimed(store, catalog="plain", site=replace(SITE, address="/else")).record([ORDERS])
    sharing = claimed(store)
    sharing.remember_unshared({})
    sharing.record([ORDERS])
    assert live_shares(store, "acme") == {"main": SITE.address}
    sharing.forget([ORDERS.key])
    assert live_shares(store, "acme") == {}
