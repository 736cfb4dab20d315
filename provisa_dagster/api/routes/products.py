"""Data products, as a token's role may read them. A withheld one is answered as a missing one."""

from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Path, Response

from provisa_dagster.api.access import Asker, Caller
from provisa_dagster.api.refusals import Refuse, not_found
from provisa_dagster.api.routes.tables import scoped_for
from provisa_dagster.api.shapes import Shape
from provisa_dagster.problems import BadInput
from provisa_dagster.snapshot import types
from provisa_dagster.standards.odcs import contract_document
from provisa_dagster.standards.odps import product_document
from provisa_dagster.standards.yaml_text import yaml_text

router = APIRouter(tags=["Data products"])
ProductId = Annotated[str, Path(description="The data product's id")]


class Yaml(Response):
    media_type = "application/yaml"

    def render(self, content: Mapping[str, Any]) -> bytes:
        return yaml_text(content).encode()


class ProductDetail(Shape):
    role: str
    """As whom it is shown."""
    product: types.Product
    tables: list[types.Table]
    signals: list[types.Signal]


class PublishedProduct(ProductDetail):
    catalog: str
    """As which target it is shown."""
    catalogs: list[str]
    """All the targets that get it."""


_YAML: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {Yaml.media_type: {}}}},
}


@router.get("/data-products/{product:path}/contracts/{table:path}.yaml", **_YAML)
def read_contract(
    caller: Asker,
    product: ProductId,
    table: Annotated[str, Path(description="`source.schema.table`")],
) -> Yaml:
    """A member table's Open Data Contract Standard document."""
    snapshot, found = _readable(caller, product)
    if table not in found.members:
        raise not_found("data product")
    return Yaml(contract_document(snapshot, found, snapshot.table_named[table]))


@router.get("/data-products/{product:path}/odps.yaml", **_YAML)
def read_odps(caller: Asker, product: ProductId) -> Yaml:
    """The product's Open Data Product Standard document."""
    return Yaml(product_document(*_readable(caller, product)))


@router.get("/data-products/{product:path}")
def read_product(caller: Asker, product: ProductId) -> ProductDetail:
    """The product with its tables."""
    return ProductDetail(**_detail(*_readable(caller, product)))


@router.get("/admin/data-products/{product:path}")
def read_published_product(
    caller: Asker, product: ProductId, catalog: str | None = None
) -> PublishedProduct:
    """The product as a target gets it: the one named, or the first that does."""
    targets = caller.loader.load().settings.targets
    snapshots = {name: scoped_for(caller, name).snapshot for name, t in targets.items() if t.role}
    having = [name for name, snapshot in snapshots.items() if product in snapshot.product_named]
    if (chosen := catalog or next(iter(having), None)) not in having or chosen is None:
        raise not_found("data product")
    snapshot = snapshots[chosen]
    detail = _detail(snapshot, snapshot.product_named[product])
    return PublishedProduct(catalog=chosen, catalogs=having, **detail)


def _readable(caller: Caller, product: str) -> tuple[types.Snapshot, types.Product]:
    role = caller.token.role if caller.token else None
    try:
        model = caller.loader.load().model if role else None
    except BadInput:  # its problems may name what this caller may not read
        raise Refuse(503, "unavailable", "the org's model cannot be loaded now") from None
    if role and model and model.role(role):
        snapshot = caller.service.snapshots(caller.name).for_role(model, role).snapshot
        if product in snapshot.product_named:
            return snapshot, snapshot.product_named[product]
    raise not_found("data product")


def _detail(snapshot: types.Snapshot, product: types.Product) -> dict[str, Any]:
    return {
        "role": snapshot.role,
        "product": product,
        "tables": [snapshot.table_named[name] for name in product.members],
        "signals": [e for name in product.members for e in snapshot.signals_by_table.get(name, ())],
    }
