"""What we have published to one catalog: where, which items, and how much it showed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Table,
    and_,
    bindparam,
    delete,
    select,
    update,
)
from sqlalchemy.exc import IntegrityError

from provisa_dagster.catalogs.protocol import Binding, Provider
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.store.quality.schema import receipts
from provisa_dagster.store.schema import bindings, targets
from provisa_dagster.store.store import Store, upsert


@dataclass(frozen=True, slots=True)
class Site:
    """Where a catalog is. Bindings made at one site mean nothing at another."""

    provider: str
    address: str
    namespace: str


class SiteTaken(Exception):
    """Another org publishes to this address and namespace."""


class Ledger:
    def __init__(self, store: Store, org: str, catalog: str, site: Site) -> None:
        self._store = store
        self._org = org
        self._catalog = catalog
        self._site = site
        self._at_site = and_(
            targets.c.org == org, *(targets.c[k] == v for k, v in asdict(site).items())
        )

    def bindings(self) -> dict[str, Binding]:
        """Those made at this site, even under an earlier id of the catalog."""
        statement = select(bindings).where(
            bindings.c.org == self._org,
            bindings.c.catalog.in_(select(targets.c.catalog).where(self._at_site)),
        )
        return self._store.run(
            lambda connection: {row.key: _binding(row) for row in connection.execute(statement)}
        )

    def exposure(self) -> dict[str, Any]:
        statement = select(targets.c.exposure).where(self._at_site)
        return self._store.scalar(statement) or {}

    def revision(self) -> str | None:
        """The one that it last took in full."""
        statement = select(targets.c.revision).where(self._at_site)
        revision: str | None = self._store.scalar(statement)
        return revision

    def unshared(self) -> Mapping[str, str] | None:
        """What has been kept out of its shares; None if the store has no record."""
        statement = select(targets.c.unshared).where(self._at_site)
        unshared: Mapping[str, str] | None = self._store.scalar(statement)
        return unshared

    def remember_unshared(self, unshared: Mapping[str, str]) -> None:
        statement = update(targets).where(self._own(targets)).values(unshared=dict(unshared))
        self._store.run(lambda connection: connection.execute(statement))

    def claim(self) -> Site | None:
        """Make this the catalog's site. Returns the one it had before, whose bindings are void."""
        try:
            return self._store.run(self._claim)
        except IntegrityError:
            raise SiteTaken(
                f"another org already publishes to {self._site.address} in the namespace "
                f"'{self._site.namespace}'; give this catalog another `namespace`"
            ) from None

    def record(self, recorded: Sequence[Binding]) -> None:
        rows = [{"org": self._org, "catalog": self._catalog, **_row(each)} for each in recorded]
        if rows:
            self._store.run(lambda connection: upsert(connection, bindings, rows))

    def forget(self, keys: Collection[str]) -> None:
        statement = delete(bindings).where(self._own(bindings), bindings.c.key == bindparam("gone"))
        if keys:
            rows = [{"gone": key} for key in keys]
            self._store.run(lambda connection: connection.execute(statement, rows))

    def remember(self, exposure: dict[str, Any], *, revision: str | None) -> None:
        """Note what the catalog now shows and, if it took all of one, which revision."""
        values = {"exposure": exposure} | ({"revision": revision} if revision else {})
        statement = update(targets).where(self._own(targets)).values(values)
        self._store.run(lambda connection: connection.execute(statement))

    def release(self) -> None:
        """Give up the site, once nothing of ours is left there."""
        self._store.run(self._drop)

    def _own(self, table: Table, catalog: str | None = None) -> ColumnElement[bool]:
        return and_(table.c.org == self._org, table.c.catalog == (catalog or self._catalog))

    def _drop(self, connection: Connection) -> None:
        for table in (bindings, receipts, targets):
            connection.execute(delete(table).where(self._own(table)))

    def _claim(self, connection: Connection) -> Site | None:
        holder = connection.scalar(select(targets.c.catalog).where(self._at_site))
        if holder == self._catalog:
            return None
        site_columns = (targets.c.provider, targets.c.address, targets.c.namespace)
        before = connection.execute(select(*site_columns).where(self._own(targets))).first()
        self._drop(connection)
        if holder is not None:  # the catalog's id was changed
            for table in (bindings, receipts, targets):
                renamed = update(table).where(self._own(table, holder))
                connection.execute(renamed.values(catalog=self._catalog))
        else:
            site = asdict(self._site)
            connection.execute(
                targets.insert().values(org=self._org, catalog=self._catalog, **site)
            )
        return Site(*before) if before else None


def ledger_of(
    store: Store, destination: Destination[CatalogSettings, TargetSettings], provider: Provider
) -> Ledger:
    site = Site(destination.catalog.provider, provider.address, destination.namespace)
    return Ledger(store, destination.org, destination.catalog.id, site)


def _row(binding: Binding) -> dict[str, Any]:
    return {
        "key": binding.key,
        "kind": binding.kind,
        "asset": binding.asset,
        "remote_id": binding.remote_id,
        "body": binding.body,
        "links": {
            "mentions": sorted(binding.mentions),
            "needs": binding.needs,
            "after": binding.after,
            "locks": binding.locks,
        },
    }


def _binding(row: Row[Any]) -> Binding:
    links = row.links
    return Binding(
        row.key,
        row.kind,
        row.asset,
        row.remote_id,
        row.body,
        frozenset(links["mentions"]),
        tuple(links["needs"]),
        tuple(links["after"]),
        tuple(links["locks"]),
    )
