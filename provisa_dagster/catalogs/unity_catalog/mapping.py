"""A snapshot as items: for each product a schema and its views, and perhaps a share. Pure."""

from collections.abc import Iterator, Sequence

from provisa_dagster.catalogs.protocol import Body, Item, Skipped
from provisa_dagster.catalogs.unity_catalog import sql
from provisa_dagster.catalogs.unity_catalog.home import (
    Home,
    key_of,
    share_of,
    slug,
    why_illegal,
    with_digest,
)
from provisa_dagster.catalogs.unity_catalog.notes import Notes, comments_in, tag_steps, tags_in
from provisa_dagster.catalogs.warehouse.descriptions import marked, product_text, signals_by_column
from provisa_dagster.catalogs.warehouse.shares import Member, Share, shares_of
from provisa_dagster.catalogs.warehouse.statements import SqlStep, carrying
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Product, Snapshot

_IN_DELTA = frozenset({"replica", "materialized", "delta_lake"})


def items(snapshot: Snapshot, home: Home, *, delta_share: bool) -> Iterator[Item | Skipped]:
    for share in shares_of(snapshot, home.schema_for):
        if isinstance(share, Skipped):
            yield share
        else:
            yield from _of_product(snapshot, home, share, delta_share)


def needs_of(kind: str, schema: str, view: str = "") -> tuple[str, ...]:
    if kind == "shared_view":
        return key_of("share", schema), key_of("view", schema, view)
    return () if kind == "schema" else (key_of("schema", schema),)


def _of_product(
    snapshot: Snapshot, home: Home, share: Share, delta_share: bool
) -> Iterator[Item | Skipped]:
    members = []
    for member in share.members:
        if why := why_illegal(home.stored_at(member.address)):
            yield Skipped(member.table.name, f"not shared: {why}", mendable=True)
        else:
            members.append(member)
    if not members:
        return
    yield from _schema(home, share)
    views = _by_view_name(members)
    for name, member in views.items():
        if name != (plain := slug(member.table.business_name)):
            why = f"another member's name also comes to {plain}; give it an `alias`"
            yield Skipped(member.table.name, f"its view is named {name}, since {why}")
        yield from _view(snapshot, home, share.product, name, member)
    if delta_share:
        yield from _delta_share(home, share, views)


def _by_view_name(members: Sequence[Member]) -> dict[str, Member]:
    """Of namesakes, only one whose name needed no change keeps it."""
    namesakes: dict[str, list[Member]] = {}
    for member in members:
        namesakes.setdefault(slug(member.table.business_name), []).append(member)
    views = {}
    for name, rivals in namesakes.items():
        exact = [each for each in rivals if len(rivals) == 1 or each.table.business_name == name]
        for each in rivals:
            keeps = len(exact) == 1 and exact[0] is each
            views[name if keeps else with_digest(name, each.table.name)] = each
    return views


def _schema(home: Home, share: Share) -> Iterator[Item | Skipped]:
    product, notes = share.product.id, Notes().of_product(share.product)
    name = home.schema_for(product)
    schema = home.schema(name)
    body: Body = {"product": product, "notes": notes.written}
    comment = comments_in(body)[None]
    create = sql.create_schema(schema, comment, home.written_mark(product=product))
    step = SqlStep("schema", [create], [schema.drop()], rerun=[schema.comment(None, comment)])
    body |= carrying([step, *tag_steps(schema, body)])
    yield from notes.skipped
    yield Item(key_of("schema", name), "schema", body, product, share.mentions)


def _view(
    snapshot: Snapshot, home: Home, product: Product, name: str, member: Member
) -> Iterator[Item | Skipped]:
    table, schema = member.table, home.schema_for(product.id)
    notes = Notes().of_table(table, member.columns, signals_by_column(snapshot, table.name))
    source = home.stored_at(member.address)
    body: Body = {
        "table": table.name,
        "source": ".".join(source),
        "query": sql.select((each.name for each in member.columns), source),
        "notes": notes.written,
        **({"locked": True} if table.locked else {}),
    }
    body |= carrying(_view_steps(home, home.view(schema, name), body))
    assigned = (*table.tags, *(tag for column in member.columns for tag in column.tags))
    tags = {mentions.tag(tag.id) for tag in assigned}
    named = member.mentions | tags | {mentions.product(product.id)}
    key, needs = key_of("view", schema, name), needs_of("view", schema)
    yield from notes.skipped
    yield Item(key, "view", body, table.name, named, needs, exposes_rows=True)


def _view_steps(home: Home, view: sql.Securable, body: Body) -> Iterator[SqlStep]:
    """One statement makes a view whole. Each later change has a statement of its own."""
    comments = comments_in(body)
    create = sql.create_view(view, comments, home.written_mark(table=body["table"]), body["query"])
    own, *of_columns = (view.comment(column, text) for column, text in comments.items())
    yield SqlStep("view", [create], [view.drop()], rerun=[])
    yield SqlStep("query", [], rerun=[sql.redefine(view, body["query"])])
    yield SqlStep("comment", [], rerun=[own])
    # A new query erases what the columns had, so these differ whenever the columns do.
    tags = (view.set_tag(*key, value) for key, value in tags_in(body).items() if key[0])
    yield SqlStep("columns", [], rerun=[*of_columns, *tags])
    yield from tag_steps(view, body)


def _delta_share(home: Home, whole: Share, views: dict[str, Member]) -> Iterator[Item | Skipped]:
    product = whole.product
    schema = home.schema_for(product.id)
    share = share_of(schema)
    if any(member.address.storage in _IN_DELTA for member in views.values()):
        comment = marked(product_text(product), home.mark(product=product.id))
        create, update = sql.create_share(share, comment), share.comment(None, comment)
        step = SqlStep("share", [create], [share.drop()], rerun=[update])
        body = {"product": product.id, "comment": comment, **carrying([step])}
        needs = needs_of("share", schema)
        yield Item(key_of("share", schema), "share", body, product.id, whole.mentions, needs)
    for name, member in views.items():
        table, storage, view = member.table.name, member.address.storage, home.view(schema, name)
        if storage not in _IN_DELTA:
            yield Skipped(
                table, f"left out of the Delta Share: it is stored as {storage}, not Delta"
            )
            continue
        add, remove = sql.alter_share(share, "ADD", view), sql.alter_share(share, "REMOVE", view)
        yield Item(
            key_of("shared_view", schema, name),
            "shared_view",
            carrying([SqlStep("shared", [add], [remove])]),
            table,
            whole.mentions | {mentions.table(table)},
            needs_of("shared_view", schema, name),
            locks=(key_of("share", schema),),
            exposes_rows=True,
        )
