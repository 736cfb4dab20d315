"""A catalog and a target as validated, ready to be planned or published."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass

from provisa_dagster.catalogs.protocol import Client, Provider
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.catalogs.warehouse.engine_url import UNSET
from provisa_dagster.orgs.fields import names_a_host
from provisa_dagster.problems import BadInput, Problem
from provisa_dagster.transport.addresses import AddressGuard
from provisa_dagster.transport.credential import Credential
from provisa_dagster.transport.failures import Unavailable


@dataclass(frozen=True)
class Target:
    """A catalog that no target names has one of these too, with no role, so it can be retired."""

    destination: Destination[CatalogSettings, TargetSettings]
    provider: Provider
    unset: tuple[Problem, ...] = ()
    """Variables that its address needs and that are not set. Stand-ins took their place."""
    every_table: bool = False
    """Its snapshot also has the tables that are in no data product."""
    guard: AddressGuard | None = None
    """Where it may connect, if a hosted org had a say in that."""
    locked: frozenset[str] = frozenset()
    """The tables that are locked to this catalog."""

    @property
    def id(self) -> str:
        return self.destination.catalog.id

    @property
    def catalog(self) -> CatalogSettings:
        return self.destination.catalog

    @property
    def role(self) -> str | None:
        return self.destination.target.role

    @contextmanager
    def connect(self) -> Iterator[Client]:
        for key, refusal in self.refused_addresses().items():
            raise Unavailable(f"`{key}` {refusal}")
        guarded = self.guard.enforced(self._urls().values()) if self.guard else nullcontext()
        with guarded, self.provider.connect() as client:
            yield client

    def refused_addresses(self) -> dict[str, str]:
        """Why, by key. It looks names up."""
        if self.guard is None:
            return {}
        return {key: why for key, url in self._urls().items() if (why := self.guard.refusal(url))}

    def _urls(self) -> dict[str, str]:
        urls = {}
        for key, value in self.catalog:
            if value and names_a_host(key):
                with suppress(BadInput):
                    urls[key] = value.reveal() if isinstance(value, Credential) else str(value)
        return urls

    def missing_credentials(self) -> list[Problem]:
        """What would stop it from connecting, found without connecting."""
        values = [value for _, value in (*self.catalog, *self.destination.target)]
        if self.catalog.uses_engine:
            values.append(self.destination.engine.url)
        missing: list[Problem] = []
        if self.destination.engine.url is None and UNSET in self.provider.address:
            remedy = "set `federation_engine_url` in the model, or $PROVISA_ENGINE_URL"
            missing.append(Problem(f"the catalog '{self.id}' connects to the engine; {remedy}"))
        for value in values:
            try:
                if isinstance(value, Credential):
                    value.reveal()
            except BadInput as error:
                missing += error.problems
        return missing
