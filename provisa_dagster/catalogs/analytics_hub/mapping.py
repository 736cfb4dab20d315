"""A snapshot as items: a dataset of views for each product, and what makes it live. Pure."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from provisa_dagster.catalogs.analytics_hub import names, sql
from provisa_dagster.catalogs.analytics_hub.home import Home
from provisa_dagster.catalogs.analytics_hub.listing_text import listing_fields
from provisa_dagster.catalogs.analytics_hub.names import Dataset, TableName, key_of
from provisa_dagster.catalogs.analytics_hub.notes import Notes
from provisa_dagster.catalogs.google.bigquery_names import is_column_name, is_table_name
from provisa_dagster.catalogs.protocol import Body, Item, Skipped
from provisa_dagster.catalogs.warehouse.descriptions import signals_by_column
from provisa_dagster.catalogs.warehouse.shares import Member, Share, shares_of
from provisa_dagster.catalogs.warehouse.statements import SqlStep, carrying
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Snapshot


def items(snapshot: Snapshot, home: Home) -> Iterator[Item | Skipped]:
    holders: dict[Dataset, str] = {}
    for share in shares_of(snapshot):
        if isinstance(share, Skipped):
            yield share
            continue
        product = share.product.id
        found = [each for member in share.members for each in _nameable(member, home)]
        yield from (each for each in found if isinstance(each, Skipped))
        members = tuple(each for each in found if isinstance(each, Member))
        if (holder := holders.setdefault(home.dataset_for(product), product)) != product:
            why = f"not shared: it and {holder} come to the same dataset id; rename one"
            yield Skipped(product, why, mendable=True)
        elif members:
            yield from _of_product(snapshot, home, replace(share, members=members))


def _nameable(member: Member, home: Home) -> Iterator[Member | Skipped]:
    table = member.table.name
    if why := names.why_illegal(home.stored_at(member.address)):
        yield Skipped(table, f"not shared: {why}", mendable=True)
        return
    for column in member.columns:
        if not is_column_name(column.name):
            why = "left out of the share: BigQuery allows no column of this name; rename it"
            yield Skipped(f"{table}.{column.name}", why, mendable=True)
    if columns := tuple(each for each in member.columns if is_column_name(each.name)):
        yield replace(member, columns=columns)


def _of_product(snapshot: Snapshot, home: Home, share: Share) -> Iterator[Item | Skipped]:
    dataset = home.dataset_for(share.product.id)
    yield from _dataset(home, share, dataset)
    namesakes = Counter(member.table.table for member in share.members)
    views = []
    for member in share.members:
        name = member.table.table
        if namesakes[name] > 1 or not is_table_name(name):
            name = names.told_apart(names.identifier(name), member.table.name)
            why = "its table's name is another member's too, or not legal in BigQuery"
            yield Skipped(member.table.name, f"its view is named {name}, since {why}")
        views.append(key_of("view", dataset.id, name))
        yield from _view(snapshot, home, share, member, dataset.table(name))
    if share.product.publish:
        yield from _going_live(home, share, dataset, tuple(views))
    else:
        yield Skipped(share.product.id, "not listed: it is a draft until it has `publish: true`")


def _dataset(home: Home, share: Share, dataset: Dataset) -> Iterator[Item | Skipped]:
    product, noting = share.product.id, Notes(home.mark(product=share.product.id))
    notes = noting.of_product(share.product)
    create = sql.create_schema(dataset, notes, home.location)
    alter = sql.annotate("SCHEMA", dataset, notes)
    step = SqlStep("dataset", [create], [sql.drop("SCHEMA", dataset)], rerun=[alter])
    body = {"notes": notes, **carrying([step])}
    yield from noting.skipped
    yield Item(key_of("dataset", dataset.id), "dataset", body, product, share.mentions)


def _view(
    snapshot: Snapshot, home: Home, share: Share, member: Member, view: TableName
) -> Iterator[Item | Skipped]:
    table, source = member.table, home.stored_at(member.address)
    noting = Notes(home.mark(table=table.name, reads=str(source.dataset)))
    notes = noting.of_table(table, member.columns, signals_by_column(snapshot, table.name))
    notes |= {"locked": True} if table.locked else {}
    query = sql.select((each.name for each in member.columns), source)
    step = SqlStep("view", [sql.create_view(view, notes, query)], [sql.drop("VIEW", view)])
    body: Body = {"source": list(source), "query": query, "notes": notes, **carrying([step])}
    yield from noting.skipped
    yield Item(
        key_of("view", view.dataset_id, view.id),
        "view",
        body | {"alias": table.alias},
        table.name,
        member.mentions | share.mentions | {mentions.tag(tag.id) for tag in table.tags},
        needs=(key_of("dataset", view.dataset_id),),
        exposes_rows=True,
    )


def _going_live(
    home: Home, share: Share, dataset: Dataset, views: tuple[str, ...]
) -> Iterator[Item | Skipped]:
    """Neither step has any SQL, so a plan shows each as a comment."""
    product, own = share.product.id, key_of("dataset", dataset.id)
    sources = {home.stored_at(each.address).dataset: each.address for each in share.members}
    needs = [own]
    for source, address in sources.items():
        what = f"the views of {dataset} on {source}"
        step = SqlStep("access", [f"-- Authorize {what}"], [f"-- Stop authorizing {what}"])
        body = {"exports": address.kind == "view", **carrying([step])}
        needs.append(key := key_of("access", dataset.id, *source))
        yield Item(key, "access", body, product, share.mentions, (own,), views, (source.path,))
    fields, skipped = listing_fields(share.product, home)
    what = f"the listing of {dataset} in the exchange {home.exchange}"
    step = SqlStep("listing", [f"-- Create {what}"], [f"-- Delete {what}"])
    key, body = key_of("listing", home.exchange, dataset.id), {"fields": fields, **carrying([step])}
    yield from skipped
    yield Item(key, "listing", body, product, share.mentions, tuple(needs))
