"""Hands each item to the writer of its kind."""

import re
from collections.abc import Iterator, Sequence

from provisa_dagster.catalogs.attach import INGESTED_COLUMNS_STAY
from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.api import Api
from provisa_dagster.catalogs.openmetadata.assertions import Assertions
from provisa_dagster.catalogs.openmetadata.contracts import Contracts
from provisa_dagster.catalogs.openmetadata.directory import Directory
from provisa_dagster.catalogs.openmetadata.entities import Entities
from provisa_dagster.catalogs.openmetadata.leftovers import Leftovers
from provisa_dagster.catalogs.openmetadata.lineage import Lineage
from provisa_dagster.catalogs.openmetadata.locator import Locator
from provisa_dagster.catalogs.openmetadata.marks import Owner, table_mark
from provisa_dagster.catalogs.openmetadata.reading import Reading
from provisa_dagster.catalogs.openmetadata.tables import Tables, remnants
from provisa_dagster.catalogs.openmetadata.term_relations import TermRelations
from provisa_dagster.catalogs.protocol import Binding, Bindings, Health, Item, Outcome, Skipped
from provisa_dagster.catalogs.readback import Readout, Unread
from provisa_dagster.catalogs.results import ASSERTION, Receipt, Result, one_by_one
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.transport.failures import CatalogError, Refused, Unavailable

_OLDEST_VERSION = (2, 0, 3)
_TABLE_KINDS = (names.TABLE, names.ATTACHED)


class OpenMetadataClient:
    def __init__(self, api: Api, owner: Owner, naming: names.Naming) -> None:
        self._api = api
        self._owner = owner
        self._attach = naming.attach
        directory = Directory(api, owner, naming)
        self._locator = Locator(api)
        self._entities = Entities(api, directory, owner, naming)
        self._leftovers = Leftovers(api, directory, owner, naming)
        self._relations = TermRelations(api, directory, owner)
        self._tables = Tables(api, directory, self._locator, owner, naming)
        self._contracts = Contracts(api, self._locator, owner)
        self._lineage = Lineage(api, self._locator, owner)
        self._assertions = Assertions(api, self._locator, owner, naming)
        self._reading = Reading(api, self._locator, owner, naming)

    def check(self) -> Health:
        try:
            self._api.signed_in_as()
            version = str(self._api.http.json("GET", "system/version").get("version"))
        except CatalogError as error:
            return Health.failed(error)
        if tuple(map(int, re.findall(r"\d+", version)[:3])) < _OLDEST_VERSION:
            return Health(warnings=(f"it runs OpenMetadata {version}; 2.0.3 or later is needed",))
        return Health()

    def survey(self, items: Sequence[Item]) -> Iterator[Skipped]:
        for source in self._attach:
            yield Skipped(source, INGESTED_COLUMNS_STAY)
        for item in items:
            try:
                if item.kind == names.ATTACHED:
                    self._locator.live(item.key)
            except Refused as error:
                yield Skipped(item.asset, str(error), mendable=True)

    def write(self, items: Sequence[Item], bound: Bindings) -> Iterator[Outcome]:
        if items[0].kind in _TABLE_KINDS:
            yield from self._tables.write(items, bound)
            return
        for item in items:
            if item.kind == names.CONTRACT:
                yield self._contracts.write(item, bound.get(item.key))
            elif item.kind == ASSERTION:
                yield self._assertions.write(item, bound)
            elif item.kind == names.LINEAGE:
                yield self._lineage.write(item)
            elif item.kind == names.TERM_RELATION:
                yield self._relations.set(item.key, related=True)
            else:
                yield self._entities.write(item, bound.get(item.key))

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterator[Outcome]:
        for binding in bindings:
            try:
                yield self._retire(binding, withheld)
            except (Refused, Unavailable) as error:
                yield Outcome.failed(binding.key, error)

    def owned(self) -> Iterator[Binding]:
        schemas = dict.fromkeys(self._locator.attached_schemas(self._attach.values()))
        has_tests = False
        for kind, entity in self._leftovers.under_our_names():
            has_tests |= kind == names.TEST_DEFINITION
            if kind == names.SCHEMA:
                schemas[entity["fullyQualifiedName"]] = None
            if self._owner.marked(entity) and not entity.get("deleted"):
                yield self._leftovers.binding(kind, entity)
        yield from self._relations.owned()
        marked = [each for schema in schemas for each in self._tables.marked_in(schema)]
        # One that came back with its schema is listed below too, and the first binding counts.
        yield from remnants(marked)
        found = [(table, binding) for table, binding in marked if not table.get("deleted")]
        by_id = {table["id"]: binding for table, binding in found}
        contracts = self._contracts.by_table_id(afresh=True)
        for table, binding in found:
            yield binding
            if table_mark(table).get("view"):
                yield from self._lineage.owned(table, by_id)
            if self._owner.marked(contracts.get(table["id"], {})):
                yield _contract_of(binding)
        if has_tests:
            yield from self._assertions.owned({t["fullyQualifiedName"]: b.key for t, b in found})

    def read_back(
        self, snapshot: Snapshot, tables: Sequence[str], bound: Bindings
    ) -> Iterator[Readout | Unread]:
        return self._reading.read_back(snapshot, tables, bound)

    def push_results(
        self, snapshot: Snapshot, results: Sequence[Result], bound: Bindings
    ) -> Iterator[Receipt]:
        return one_by_one(results, lambda each: self._assertions.add_result(snapshot, each, bound))

    def _retire(self, binding: Binding, withheld: bool) -> Outcome:
        if binding.kind in _TABLE_KINDS:
            if binding.remnant:  # whoever soft-deleted it may have left its contract readable
                self._contracts.retire(_contract_of(binding))
            return self._tables.retire(binding, withheld=withheld)
        if binding.kind == names.CONTRACT:
            return self._contracts.retire(binding)
        if binding.kind == ASSERTION:
            return self._assertions.retire(binding)
        if binding.kind == names.LINEAGE:
            return self._lineage.retire(binding)
        if binding.kind == names.TERM_RELATION:
            return self._relations.set(binding.key, related=False)
        return self._leftovers.retire(binding, withheld=withheld)


def _contract_of(table: Binding) -> Binding:
    key = names.link_key(names.CONTRACT, table.key)
    return Binding(key, names.CONTRACT, table.asset, mentions=table.mentions, needs=(table.key,))
