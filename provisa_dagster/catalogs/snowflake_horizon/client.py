"""The client for shares: its writers, its check, and how it finds what is ours."""

from collections.abc import Iterator
from functools import partial

from provisa_dagster.catalogs.protocol import Binding, Health, Reach
from provisa_dagster.catalogs.snowflake_horizon.containers import (
    Schemas,
    Shares,
    mark_of,
    views_of_ours,
)
from provisa_dagster.catalogs.snowflake_horizon.home import Home, key_of, listing_of
from provisa_dagster.catalogs.snowflake_horizon.listings import Listings
from provisa_dagster.catalogs.snowflake_horizon.mapping import needs_of
from provisa_dagster.catalogs.snowflake_horizon.session import Absent, Session
from provisa_dagster.catalogs.snowflake_horizon.views import Views
from provisa_dagster.catalogs.warehouse.reading import ItemsOf, SharingClient
from provisa_dagster.catalogs.warehouse.writers import Writer
from provisa_dagster.names import mentions


def health_of(session: Session, home: Home) -> Health:
    try:
        session.run(f"SHOW SCHEMAS LIKE 'PUBLIC' IN DATABASE {home.name()}")
    except Absent:
        return Health(
            Reach.UNREACHABLE,
            f"the role cannot use the database {home.name()}; grant it USAGE, or name another in "
            "`federation_engine_url`",
        )
    return Health()


def sharing_client(session: Session, home: Home, items: ItemsOf) -> SharingClient:
    views = Views(session, home)
    writers: dict[str, Writer] = {
        "schema": Schemas(session, home),
        "share": Shares(session, home),
        "view": views,
        "listing": Listings(session, home),
    }
    check, owned = partial(health_of, session, home), partial(_shared_by_us, session, home)
    return SharingClient(writers, check, owned, items, views.read)


def _shared_by_us(session: Session, home: Home) -> Iterator[Binding]:
    for schema in session.run(f"SHOW SCHEMAS IN DATABASE {home.name()}"):
        stem = schema["name"]
        if home.owns(mark := mark_of(schema)):
            yield _of_product("schema", stem, mark["product"])
        # A schema whose comment was overwritten still holds views that must follow the rules.
        if home.owns(mark) or stem.startswith(home.stem("")):
            yield from _views(session, home, stem)
    listings = {each["name"] for each in session.run("SHOW LISTINGS")}
    for share in filter(Shares(session, home).is_ours, session.run("SHOW SHARES")):
        product = mark_of(share)["product"]
        yield _of_product("share", stem := home.stem(product), product)
        if listing_of(stem) in listings:
            yield _of_product("listing", stem, product)


def _of_product(kind: str, stem: str, product: str) -> Binding:
    named = frozenset({mentions.product(product)})
    return Binding(key_of(kind, stem), kind, product, mentions=named, needs=needs_of(kind, stem))


def _views(session: Session, home: Home, stem: str) -> Iterator[Binding]:
    for name, table, columns in views_of_ours(session, home, stem):
        named, needs = mentions.table_with_columns(table, columns), needs_of("view", stem)
        yield Binding(key_of("view", stem, name), "view", table, mentions=named, needs=needs)
