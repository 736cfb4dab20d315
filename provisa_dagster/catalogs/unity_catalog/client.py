"""Puts the writers of schemas, views and shares together, and finds what is ours."""

from collections.abc import Iterator
from functools import partial

from provisa_dagster.catalogs.protocol import Binding, Client
from provisa_dagster.catalogs.unity_catalog.annotating import Annotator
from provisa_dagster.catalogs.unity_catalog.home import Home, Mark, key_of, mark_in, share_of
from provisa_dagster.catalogs.unity_catalog.mapping import needs_of
from provisa_dagster.catalogs.unity_catalog.schemas import Schemas
from provisa_dagster.catalogs.unity_catalog.shares import SharedViews, Shares, mark_of, objects_in
from provisa_dagster.catalogs.unity_catalog.views import Views
from provisa_dagster.catalogs.unity_catalog.workspace import Workspace
from provisa_dagster.catalogs.warehouse.reading import ItemsOf, SharingClient
from provisa_dagster.catalogs.warehouse.writers import Writer
from provisa_dagster.names import mentions
from provisa_dagster.transport.failures import Refused


def sharing_client(
    workspace: Workspace, home: Home, items: ItemsOf, *, delta_share: bool
) -> Client:
    annotator, shared = Annotator(workspace), SharedViews(workspace, home)
    views = Views(workspace, home, annotator, shared)
    writers: dict[str, Writer] = {
        "schema": Schemas(workspace, home, annotator),
        "view": views,
        "share": Shares(workspace, home),
        "shared_view": shared,
    }
    owned = partial(_ours, workspace, home, delta_share)
    return SharingClient(writers, workspace.check, owned, items, views.read)


def _ours(workspace: Workspace, home: Home, delta_share: bool) -> Iterator[Binding]:
    shares = _our_shares(workspace, home, delta_share)
    yield from (_of_product("share", name, mark) for name, mark in shares.items())
    for schema in workspace.schemas():
        if home.owns(mark := mark_in(schema.properties)):
            name = str(schema.name)
            shared = objects_in(workspace.share(share_of(name))) if name in shares else set()
            yield _of_product("schema", name, mark)
            yield from _views(workspace, home, name, shared)


def _our_shares(workspace: Workspace, home: Home, delta_share: bool) -> dict[str, Mark]:
    try:
        marks = {str(share.name): mark_of(share) for share in workspace.shares()}
    except Refused:
        if delta_share:
            raise
        return {}  # a target that shares nothing needs no right to Delta Sharing
    return {name: mark for name, mark in marks.items() if home.owns(mark)}


def _of_product(kind: str, name: str, mark: Mark) -> Binding:
    product = mark["product"]
    named = frozenset({mentions.product(product)})
    return Binding(key_of(kind, name), kind, product, mentions=named, needs=needs_of(kind, name))


def _views(workspace: Workspace, home: Home, schema: str, shared: set[str]) -> Iterator[Binding]:
    for view in workspace.tables(schema, columns=True):
        if not home.owns(mark := mark_in(view.properties)):
            continue
        name, table = str(view.name), mark["table"]
        named = mentions.table_with_columns(table, (str(each.name) for each in view.columns or ()))
        is_shared = home.view(schema, name).dotted in shared
        for kind in ("view", "shared_view") if is_shared else ("view",):
            needs = needs_of(kind, schema, name)
            yield Binding(key_of(kind, schema, name), kind, table, mentions=named, needs=needs)
