"""A snapshot as items: for each product a schema, a share, a view per member and a listing."""

from collections import Counter
from collections.abc import Iterator, Mapping

from provisa_dagster.catalogs.protocol import Body, Item, Skipped
from provisa_dagster.catalogs.snowflake_horizon import manifest, sql
from provisa_dagster.catalogs.snowflake_horizon.home import Home, key_of, listing_of, share_of
from provisa_dagster.catalogs.snowflake_horizon.quoting import LONGEST_NAME, quoted
from provisa_dagster.catalogs.snowflake_horizon.settings import Listing
from provisa_dagster.catalogs.warehouse.descriptions import governed, signals_by_column
from provisa_dagster.catalogs.warehouse.shares import Member, Share, shares_of
from provisa_dagster.catalogs.warehouse.statements import SqlStep, carrying
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Snapshot


def items(snapshot: Snapshot, home: Home, listing: Listing) -> Iterator[Item | Skipped]:
    for share in shares_of(snapshot, home.stem):
        if isinstance(share, Skipped):
            yield share
        else:
            yield from _of_product(snapshot, home, listing, share)


def needs_of(kind: str, stem: str) -> tuple[str, ...]:
    schema, share = key_of("schema", stem), key_of("share", stem)
    return {"schema": (), "share": (schema,), "view": (schema, share), "listing": (share,)}[kind]


def _of_product(
    snapshot: Snapshot, home: Home, listing: Listing, share: Share
) -> Iterator[Item | Skipped]:
    stem = home.stem(share.product.id)
    namesakes = Counter(member.table.table for member in share.members)
    views: dict[str, Member] = {}
    for member in share.members:
        table = member.table
        # Not its alias, a change of which would break every consumer's queries.
        name = table.table if namesakes[table.table] == 1 else table.name
        if len(name) > LONGEST_NAME or name in views:
            why = f"its view needs a name of its own, of up to {LONGEST_NAME} characters"
            yield Skipped(table.name, f"not shared: {why}; rename the table", mendable=True)
        else:
            views[name] = member
    if views:
        yield from _containers(home, share, stem)
        yield from (_view(snapshot, home, stem, *each) for each in views.items())
        yield from _listing(snapshot, home, listing, share, views)


def _containers(home: Home, share: Share, stem: str) -> Iterator[Item]:
    product, schema = share.product.id, home.name(stem)
    usage = [
        sql.grant("USAGE", "DATABASE", home.name(), stem),
        sql.grant("USAGE", "SCHEMA", schema, stem),
    ]
    for kind, name, grants in (("schema", schema, []), ("share", quoted(share_of(stem)), usage)):
        run = [sql.create(home, kind.upper(), name, product), *grants]
        step = SqlStep(kind, run, [sql.drop(kind.upper(), name)])
        body = {"product": product, **carrying([step])}
        yield Item(key_of(kind, stem), kind, body, product, share.mentions, needs_of(kind, stem))


def _view(snapshot: Snapshot, home: Home, stem: str, name: str, member: Member) -> Item:
    table = member.table
    signals = signals_by_column(snapshot, table.name)
    view: Body = {
        "schema": stem,
        "name": name,
        "table": table.name,
        "source": [member.address.schema, member.address.name],
        "comment": governed(table.description, signals.get(None, ())),
        "columns": [
            {"name": each.name, "comment": governed(each.description, signals.get(each.name, ()))}
            for each in member.columns
        ],
        **({"locked": True} if table.locked else {}),
    }
    place = home.name(stem, name)
    grant = sql.grant("SELECT", "VIEW", place, stem)
    step = SqlStep(
        "view",
        run=[sql.create_view(home, view, replace=False), grant],
        rerun=[sql.create_view(home, view, replace=True), grant],
        undo=[sql.revoke("SELECT", "VIEW", place, stem), sql.drop("VIEW", place)],
    )
    body, needs = view | carrying([step]), needs_of("view", stem)
    key = key_of("view", stem, name)
    return Item(key, "view", body, table.name, member.mentions, needs, exposes_rows=True)


def _listing(
    snapshot: Snapshot, home: Home, listing: Listing, share: Share, views: Mapping[str, Member]
) -> Iterator[Item | Skipped]:
    product, stem = share.product, home.stem(share.product.id)
    yield from manifest.left_out(product)
    ruled = [each.table.name for each in views.values() if _has_row_rule(snapshot, each)]
    if listing.data_preview and ruled:
        why = f"a row rule covers {ruled[0]}, and a preview shows rows to all who see the listing"
        yield Skipped(product.id, f"its listing asks for no data preview: {why}")
    body: Body = {
        "schema": stem,
        "publish": product.publish,
        "manifest": manifest.about_product(product, listing),
        "views": list(views),
        "pii": _pii(snapshot, views) if listing.data_preview and not ruled else None,
    }
    yield Item(
        key_of("listing", stem),
        "listing",
        body | carrying([_listing_step(home, body)]),
        product.id,
        share.mentions | {mentions.table(each.table.name) for each in views.values()},
        needs_of("listing", stem),
        after=tuple(key_of("view", stem, name) for name in views),
    )


def _listing_step(home: Home, body: Body) -> SqlStep:
    stem, publish = body["schema"], body["publish"]
    whole = manifest.whole(home.database, body, set(body["views"]))
    unpublish = sql.switch_listing(stem, publish=False)
    return SqlStep(
        "listing",
        run=[sql.create_listing(stem, whole, publish=publish)],
        rerun=[*[unpublish] * (not publish), sql.alter_listing(stem, whole, publish=publish)],
        undo=[unpublish, sql.drop("LISTING", quoted(listing_of(stem)))],
    )


def _has_row_rule(snapshot: Snapshot, member: Member) -> bool:
    signals = snapshot.signals_by_table.get(member.table.name, ())
    return any(each.signal == "rls_restricted" for each in signals)


def _pii(snapshot: Snapshot, views: Mapping[str, Member]) -> dict[str, list[str]]:
    """By view, the shared columns that are masked for some role or carry a sensitive tag."""
    sensitive = {tag.id for tag in snapshot.tags if tag.sensitive}
    found: dict[str, list[str]] = {}
    for name, member in views.items():
        signals = snapshot.signals_by_table.get(member.table.name, ())
        masked = {each.column for each in signals if each.signal == "masked"}
        for column in member.columns:
            if column.name in masked or any(tag.id in sensitive for tag in column.tags):
                found.setdefault(name, []).append(column.name)
    return found
