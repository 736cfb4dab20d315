"""A catalog and a target as validated, ready to be planned or published."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from provisa_dagster.catalogs.abilities import TakesResults
from provisa_dagster.catalogs.protocol import Client, Provider
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.catalogs.warehouse.engine_url import UNSET
from provisa_dagster.orgs.addressed import guarded, refused_addresses, unreadable_credentials
from provisa_dagster.problems import Problem
from provisa_dagster.transport.addresses import AddressGuard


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

    @property
    def pushes_quality(self) -> bool:
        wanted = self.destination.target.push_quality and self.role is not None
        return wanted and isinstance(self.provider, TakesResults)

    @contextmanager
    def connect(self) -> Iterator[Client]:
        with guarded(self.guard, self.catalog), self.provider.connect() as client:
            yield client

    def refused_addresses(self) -> dict[str, str]:
        return refused_addresses(self.guard, self.catalog)

    def missing_credentials(self) -> list[Problem]:
        """What would stop it from connecting, found without connecting."""
        values = [value for _, value in (*self.catalog, *self.destination.target)]
        if self.catalog.uses_engine:
            values.append(self.destination.engine.url)
        missing: list[Problem] = []
        if self.destination.engine.url is None and UNSET in self.provider.address:
            remedy = "set `federation_engine_url` in the model, or $PROVISA_ENGINE_URL"
            missing.append(Problem(f"the catalog '{self.id}' connects to the engine; {remedy}"))
        return missing + unreadable_credentials(values)
