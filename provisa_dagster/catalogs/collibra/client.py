"""The client of one Collibra tenant. All items share a lock, so one batch runs at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from provisa_dagster.catalogs.collibra import kinds, names, readiness
from provisa_dagster.catalogs.collibra.api import Api
from provisa_dagster.catalogs.collibra.assets import Assets
from provisa_dagster.catalogs.collibra.marks import Owner
from provisa_dagster.catalogs.collibra.places import Places
from provisa_dagster.catalogs.collibra.read_back import TableReader
from provisa_dagster.catalogs.collibra.settings import CollibraSettings
from provisa_dagster.catalogs.collibra.tenant import Tenant, signed_in_user
from provisa_dagster.catalogs.protocol import Binding, Bindings, Health, Item, Outcome, Skipped
from provisa_dagster.catalogs.readback import Readout, Unread
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.transport.failures import CatalogError


class CollibraClient:
    def __init__(self, api: Api, owner: Owner, settings: CollibraSettings) -> None:
        self._api = api
        self._owner = owner
        self._settings = settings
        self._checked = False

    def check(self) -> Health:
        try:
            if self._checked:  # the tenant is read only once, so ask whether it is still there
                signed_in_user(self._api, self._settings)
            self._checked = True
            return readiness.health(self._tenant)
        except CatalogError as error:
            return Health.failed(error)

    def survey(self, items: Sequence[Item]) -> Iterable[Skipped]:
        return readiness.survey(self._tenant, items)

    def owned(self) -> Iterable[Binding]:
        return [*self._places.owned(), *self._assets.owned()]

    def write(self, items: Sequence[Item], bound: Bindings) -> Iterable[Outcome]:
        if items[0].kind == kinds.COMMUNITY:
            return map(self._places.write_community, items)
        if items[0].kind == kinds.DOMAIN:
            return self._places.write_domains(items)
        if items[0].kind == kinds.STEWARDS:
            places = self._places
            return self._api.each(lambda i: places.set_stewards(i.key, i.body["holders"]), items)
        return map(_naming_its_column, self._assets.write(items))

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterable[Outcome]:
        if bindings[0].kind == kinds.COMMUNITY:
            return [
                Outcome(b.key, message="the community itself is left in place") for b in bindings
            ]
        if bindings[0].kind == kinds.DOMAIN:
            return (self._places.retire_domain(each, withheld=withheld) for each in bindings)
        if bindings[0].kind == kinds.STEWARDS:
            return (self._places.set_stewards(each.key, {}) for each in bindings)
        return map(_naming_its_column, self._assets.retire(bindings, withheld=withheld))

    def read_back(
        self, snapshot: Snapshot, tables: Sequence[str], bound: Bindings
    ) -> Iterator[Readout | Unread]:
        reader = TableReader(self._tenant)
        return (reader.read(snapshot.table_named[name], bound) for name in tables)

    @cached_property
    def _tenant(self) -> Tenant:
        return Tenant(self._api, self._owner, self._settings)

    @cached_property
    def _assets(self) -> Assets:
        return Assets(self._tenant)

    @cached_property
    def _places(self) -> Places:
        return Places(self._tenant, self._assets)


def _naming_its_column(outcome: Outcome) -> Outcome:
    """A column is reported under its table, so that a blocked table is one error."""
    column = outcome.message and names.column_in(outcome.key)
    return replace(outcome, message=f"column {column}: {outcome.message}") if column else outcome
