"""Writes, retires and lists our data products."""

from collections.abc import Iterator
from dataclasses import dataclass

from provisa_dagster.catalogs.atlas import kinds
from provisa_dagster.catalogs.atlas.names import Names
from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome, Status
from provisa_dagster.catalogs.purview.api import ASSETS, PRODUCTS, TERMS, UnifiedApi
from provisa_dagster.catalogs.purview.concept import RETIRED, Concept, with_owners
from provisa_dagster.catalogs.purview.data_assets import DataAssets
from provisa_dagster.catalogs.purview.directory import Directory, Home
from provisa_dagster.catalogs.purview.ids import PRODUCT, Ids
from provisa_dagster.catalogs.purview.mapping import OUR_LINK, RELATED
from provisa_dagster.names import mentions
from provisa_dagster.transport.failures import Refused

_TO_PUBLISH = "to be published, a product needs an asset, an access policy and a published domain"


@dataclass(frozen=True)
class Products:
    api: UnifiedApi
    directory: Directory
    assets: DataAssets
    names: Names
    ids: Ids

    def home(self, item: Item) -> Home:
        home = self.directory.home(item.body["homes"])
        if not home.owners:
            raise Refused(f"not sent, since it needs an owner: {'; '.join(home.unresolved)}")
        return home

    def write(self, item: Item) -> Outcome:
        product_id, home = kinds.name_in(item.key), self.home(item)
        members = self.assets.ids(item.body["tables"])
        if product := Concept.read(self.api, PRODUCTS, product_id):
            product.revise(_fields(item.body, home, product.live))
        else:
            new = _fields(item.body, home, {}) | {"id": product_id, "type": "Analytical"}
            product = Concept.create(self.api, PRODUCTS, new)
        refused = product.relink(ASSETS, [(each, RELATED) for each in members.values()])
        errors = [
            f"{self._table(name)} was not added: {refused[asset, RELATED]}"
            for name, asset in members.items()
            if (asset, RELATED) in refused
        ]
        try:
            product.set_status(item.body["status"])
        except Refused as error:
            errors.append(f"its status stays {product.status} ({error}); {_TO_PUBLISH}")
        absent = (self._table(name) for name in item.body["tables"] if name not in members)
        told = [*errors, *home.unresolved, *(f"{name} has no data asset to add" for name in absent)]
        status = Status.REFUSED if errors else Status.DONE
        return Outcome(item.key, status, "; ".join(told), product_id)

    def retire(self, binding: Binding) -> Outcome:
        product = Concept.read(self.api, PRODUCTS, kinds.name_in(binding.key))
        if product and not self.ids.is_ours(product.live["id"]):
            return Outcome(binding.key, Status.NOT_OURS)
        return Outcome(binding.key, message=product.remove([ASSETS, TERMS]) if product else "")

    def owned(self) -> Iterator[Binding]:
        for live in self.api.listed(PRODUCTS):
            if self.ids.is_ours(live["id"]) and live.get("name") != RETIRED:
                links = filter(_is_our_link, live.get("documentation") or ())
                name = next((each["name"].removeprefix(OUR_LINK) for each in links), live["name"])
                key, named = kinds.key(PRODUCT, live["id"]), frozenset([mentions.product(name)])
                yield Binding(key, PRODUCT, name, live["id"], mentions=named)

    def _table(self, qualified_name: str) -> str:
        return ".".join(self.names.segments(qualified_name))


def _fields(wanted: Body, home: Home, live: Body) -> Body:
    ours, held = wanted["documentation"], live.get("documentation") or []
    is_held = any(each.items() >= ours.items() for each in held)
    return {
        **wanted["fields"],
        "domain": home.domain,
        "contacts": with_owners(live, home.owners),
        "documentation": held if is_held else [ours, *(e for e in held if not _is_our_link(e))],
    }


def _is_our_link(link: Body) -> bool:
    return str(link.get("name")).startswith(OUR_LINK)
