"""The `files` provider: the snapshot, and each product's ODPS and ODCS documents, in a folder."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import ClassVar

from provisa_dagster.catalogs.files import layout
from provisa_dagster.catalogs.files.client import FolderClient
from provisa_dagster.catalogs.protocol import BatchLimit, Client, Item, Limits
from provisa_dagster.catalogs.settings import (
    CatalogSettings,
    Destination,
    LocalPath,
    TargetSettings,
)
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.document import snapshot_document
from provisa_dagster.snapshot.types import Product, Snapshot, Table
from provisa_dagster.standards.odcs import contract_document
from provisa_dagster.standards.odps import product_document


class FilesSettings(CatalogSettings):
    path: LocalPath
    """The folder to publish to. Our files go in its subfolder `namespace`."""


class FilesProvider:
    title: ClassVar[str] = "Folder"
    catalog_settings: ClassVar[type[CatalogSettings]] = FilesSettings
    target_settings: ClassVar[type[TargetSettings]] = TargetSettings
    limits = Limits(BatchLimit(items=100))

    def __init__(self, destination: Destination[FilesSettings, TargetSettings]) -> None:
        folder = destination.catalog.path / layout.path_of(layout.encode(destination.namespace))
        self.address = str(folder)
        self._client = FolderClient(folder, destination.org, destination.target.adopt)

    def items(self, snapshot: Snapshot) -> Iterator[Item]:
        body = snapshot_document(snapshot)
        yield Item(layout.SNAPSHOT, "snapshot", body, layout.SNAPSHOT, _everything_in(snapshot))
        folders = layout.encode_siblings(snapshot.product_named)
        for product in snapshot.products:
            yield from _product_items(snapshot, product, folders[product.id])

    def connect(self) -> AbstractContextManager[Client]:
        return nullcontext(self._client)


def _product_items(snapshot: Snapshot, product: Product, folder: str) -> Iterator[Item]:
    itself = {mentions.product(product.id)}
    keys = {
        member: layout.contract_key(folder, name)
        for member, name in layout.encode_siblings(product.members).items()
    }
    for member, key in keys.items():
        table = snapshot.table_named[member]
        contract = contract_document(snapshot, product, table)
        yield Item(key, "contract", contract, member, _with_columns(table) | itself)
    yield Item(
        layout.product_key(folder),
        "product",
        product_document(snapshot, product),
        product.id,
        frozenset(map(mentions.table, product.members)) | itself,
        after=tuple(keys.values()),
    )


def _with_columns(table: Table) -> frozenset[str]:
    return mentions.table_with_columns(table.name, (column.name for column in table.columns))


def _everything_in(snapshot: Snapshot) -> frozenset[str]:
    return frozenset[str]().union(
        *map(_with_columns, snapshot.tables),
        map(mentions.source, snapshot.source_named),
        map(mentions.domain, snapshot.domain_named),
        map(mentions.product, snapshot.product_named),
        (mentions.relationship(relationship.id) for relationship in snapshot.relationships),
        (mentions.term(term.name) for term in snapshot.terms),
        (mentions.tag(tag.id) for tag in snapshot.tags),
    )
