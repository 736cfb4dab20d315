"""Puts the writers of datasets, views, access and listings together, and finds what is ours."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from provisa_dagster.catalogs.analytics_hub.access import Access
from provisa_dagster.catalogs.analytics_hub.api import Api, Google
from provisa_dagster.catalogs.analytics_hub.datasets import Datasets
from provisa_dagster.catalogs.analytics_hub.home import Home, fact
from provisa_dagster.catalogs.analytics_hub.listings import Listings
from provisa_dagster.catalogs.analytics_hub.names import key_of
from provisa_dagster.catalogs.analytics_hub.views import Views, source_of
from provisa_dagster.catalogs.protocol import Binding, Client, Health
from provisa_dagster.catalogs.warehouse.reading import ItemsOf, SharingClient
from provisa_dagster.catalogs.warehouse.writers import Writer
from provisa_dagster.names import mentions


def sharing_client(google: Google, home: Home, items: ItemsOf, *, allow_public: bool) -> Client:
    datasets = Datasets(google, home)
    access = Access(google.bigquery, home, datasets)
    views = Views(google.bigquery, home, access)
    listings = Listings(google.hub, home, allow_public=allow_public)

    def check() -> Health:
        health = google.bigquery.check(home.project)
        return replace(health, warnings=listings.warnings()) if health.ok else health

    def owned() -> Iterator[Binding]:
        yield from _in_bigquery(google.bigquery, home, views, access)
        for dataset_id, product in listings.ours():
            yield _of_product(product, dataset_id, "listing", home.exchange, dataset_id)

    writers: dict[str, Writer] = {
        "dataset": datasets,
        "view": views,
        "access": access,
        "listing": listings,
    }
    return SharingClient(writers, check, owned, items, views.read)


def _in_bigquery(api: Api, home: Home, views: Views, access: Access) -> Iterator[Binding]:
    authorized_on = cache(access.authorized_on)
    for listed in filter(home.owns, api.datasets(home.project)):
        dataset = home.dataset(listed["datasetReference"]["datasetId"])
        own = _of_product(fact(listed, "product"), dataset.id, "dataset", dataset.id)
        yield own
        ours = {name: each for name, each in api.contents(dataset).items() if home.owns(each)}
        for name, view in ours.items():
            table, key = fact(view, "table"), key_of("view", dataset.id, name)
            named = mentions.table_with_columns(table, views.columns(dataset.table(name)))
            yield Binding(key, "view", table, mentions=named | own.mentions, needs=(own.key,))
        for source in sorted(set(map(source_of, ours.values()))):
            if dataset.reference in authorized_on(source):
                found = _of_product(own.asset, dataset.id, "access", dataset.id, *source)
                yield replace(found, locks=(source.path,))


def _of_product(product: str, dataset_id: str, kind: str, *names: str) -> Binding:
    needs = () if kind == "dataset" else (key_of("dataset", dataset_id),)
    named = frozenset({mentions.product(product)})
    return Binding(key_of(kind, *names), kind, product, mentions=named, needs=needs)
