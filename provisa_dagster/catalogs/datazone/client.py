"""Makes a project's assets, data products and glossary equal to the items."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from provisa_dagster.catalogs.datazone.api import DENIED, Api
from provisa_dagster.catalogs.datazone.assets import Assets
from provisa_dagster.catalogs.datazone.form_types import FormTypes
from provisa_dagster.catalogs.datazone.glossary import Glossary
from provisa_dagster.catalogs.datazone.kinds import (
    ASSET,
    GLOSSARY,
    GLOSSARY_KEY,
    PRODUCT,
    TERM,
    Kind,
)
from provisa_dagster.catalogs.datazone.listings import Listings
from provisa_dagster.catalogs.datazone.marks import Owner
from provisa_dagster.catalogs.datazone.products import Products, members_of
from provisa_dagster.catalogs.datazone.reading import Reader
from provisa_dagster.catalogs.datazone.records import Records, outcome_of
from provisa_dagster.catalogs.protocol import Binding, Bindings, Health, Item, Outcome, Reach
from provisa_dagster.catalogs.readback import Readout, Unread
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.transport.failures import CatalogError, Refused


class DataZoneClient:
    def __init__(self, api: Api, owner: Owner) -> None:
        self._api = api
        self._records = records = Records(api, owner)
        types, listings = FormTypes(api, owner.adopt), Listings(api)
        self._products = Products(records, types, listings)
        self._assets = Assets(records, types, listings, self._products)
        self._glossary = Glossary(records)
        self._reader = Reader(records)

    def check(self) -> Health:
        domain, project = self._api.settings.datazone_domain_id, self._api.project
        settings = "`datazone_domain_id` and `aws_region`"
        health = self._probe("domain", domain, "status", "AVAILABLE", settings)
        if health.ok and project:
            return self._probe(
                "project", project, "projectStatus", "ACTIVE", "`datazone_project_id`"
            )
        return health

    def _probe(self, what: str, identifier: str, field: str, ready: str, settings: str) -> Health:
        try:
            answer = self._api.call(f"get_{what}", identifier=identifier)
        except Refused as refusal:
            reach = Reach.UNAUTHORIZED if refusal.status == DENIED else Reach.UNREACHABLE
            return Health(
                reach, f"cannot read the {what} {identifier} ({refusal}); check {settings}"
            )
        except CatalogError as error:
            return Health.failed(error)
        if "id" not in answer:
            return Health(Reach.UNREACHABLE, "the answer is not DataZone's; check `endpoint`")
        if (status := answer.get(field, ready)) != ready:
            return Health(Reach.UNPREPARED, f"the {what} {identifier} is {status}, not {ready}")
        return Health()

    def owned(self) -> list[Binding]:
        glossaries = list(self._owned(GLOSSARY))
        terms = [term for each in glossaries for term in self._owned(TERM, each.remote_id or "")]
        return [*self._owned(ASSET), *self._owned(PRODUCT), *glossaries, *terms]

    def _owned(self, kind: Kind, glossary: str = "") -> Iterator[Binding]:
        for hit in self._records.index(kind, glossary, fresh=True).hits:
            if name := self._records.owner.name_on(kind, hit):
                yield Binding(
                    kind.key(name),
                    kind.name,
                    hit["name"] if kind is GLOSSARY else name,
                    hit["id"],
                    mentions=frozenset([kind.mention(name)] if kind.mention else []),
                    needs=(GLOSSARY_KEY,) if glossary else (),
                    after=tuple(map(ASSET.key, members_of(hit))),
                )

    def write(self, items: Sequence[Item], bound: Bindings) -> Iterator[Outcome]:
        writers = {
            ASSET.name: self._assets.write,
            PRODUCT.name: self._products.write,
            GLOSSARY.name: self._glossary.write,
            TERM.name: self._glossary.write_term,
        }
        return (outcome_of(item.key, partial(writers[item.kind], item, bound)) for item in items)

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterator[Outcome]:
        if bindings[0].kind == ASSET.name:
            return self._assets.retire(bindings, withheld=withheld)
        retirers: dict[str, Callable[[Binding], Outcome]] = {
            PRODUCT.name: self._products.retire,
            GLOSSARY.name: self._glossary.retire,
            TERM.name: partial(self._glossary.retire_term, withheld=withheld),
        }
        return (outcome_of(each.key, partial(retirers[each.kind], each)) for each in bindings)

    def read_back(
        self, snapshot: Snapshot, tables: Sequence[str], bound: Bindings
    ) -> Iterator[Readout | Unread]:
        return (self._reader.read(snapshot.table_named[name], bound) for name in tables)
