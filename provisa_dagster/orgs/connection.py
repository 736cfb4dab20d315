"""The connections of an org as validated, ready to be harvested."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from provisa_dagster.orgs.addressed import (
    guard_for,
    guarded,
    refused_addresses,
    unreadable_credentials,
    untrusted_keys,
)
from provisa_dagster.orgs.connection_settings import ConnectionSettings, connection_type
from provisa_dagster.orgs.reading import Reader
from provisa_dagster.problems import BadInput, KeyPath, Problem, nearest
from provisa_dagster.transport.addresses import AddressGuard

if TYPE_CHECKING:
    from provisa_dagster.connectors.protocol import Connector

CONNECTIONS = "connections"


@dataclass(frozen=True)
class Connection:
    settings: ConnectionSettings
    """They hold the connector's settings too."""
    connector: "Connector"
    """To be asked what it is and can do. Whatever connects goes through `connect`."""
    unset: tuple[Problem, ...] = ()
    """Variables that its address needs and that are not set. Stand-ins took their place."""
    guard: AddressGuard | None = None
    """Where it may connect, if a hosted org had a say in that."""

    @property
    def id(self) -> str:
        return self.settings.id

    @property
    def source(self) -> str:
        """The id of the model's source for its tables."""
        return self.settings.source or self.id

    @property
    def runs_queries(self) -> bool:
        from provisa_dagster.connectors.protocol import RunsQueries  # it imports sqlglot

        return isinstance(self.connector, RunsQueries)

    @contextmanager
    def connect(self) -> Iterator["Connector"]:
        """Raises `BadInput` for what is not set, and `Unavailable` for a forbidden address."""
        values = (value for _, value in self.settings)
        if missing := [*self.unset, *unreadable_credentials(values)]:
            raise BadInput(missing)
        with guarded(self.guard, self.settings):
            yield self.connector

    def refused_addresses(self) -> dict[str, str]:
        return refused_addresses(self.guard, self.settings)


def read_connections(reader: Reader) -> dict[str, Connection]:
    """By id. What is wrong with them goes to the reader's problems."""
    connections: dict[str, Connection | None] = {}
    entries = reader.entries((CONNECTIONS,), reader.document.data.get(CONNECTIONS))
    # One that shares a service principal is read after its owner.
    for key, written in sorted(entries, key=lambda entry: bool(entry[1].get("principal_of"))):
        name = reader.text((*key, "id"), written.get("id"))
        connection = _connection(reader, key, written | {"id": name or "unnamed"}, connections)
        if name in connections:
            reader.fault((*key, "id"), f"two connections have the id '{name}'; rename one")
        elif name is not None:
            connections[name] = connection
    return {name: each for name, each in connections.items() if each}


def _connection(
    reader: Reader, key: KeyPath, written: dict[str, Any], others: dict[str, Connection | None]
) -> Connection | None:
    from provisa_dagster.connectors.azure.settings import StorageSettings
    from provisa_dagster.connectors.registry import CONNECTOR_NAMES, connector_type

    kind = reader.text((*key, "kind"), written.get("kind"))
    if kind not in CONNECTOR_NAMES:
        if kind is not None:
            hint = f"{nearest(kind, CONNECTOR_NAMES)} The kinds are: {', '.join(CONNECTOR_NAMES)}."
            reader.fault((*key, "kind"), f"unknown kind '{kind}'.{hint}")
        return None
    unset: list[Problem] = []
    whole = connection_type(kind)
    deferrable = whole.model_fields.keys() - ConnectionSettings.model_fields.keys()
    settings = reader.read(whole, key, written, unset=unset, deferrable=deferrable)
    if settings is None:
        return None
    guard = guard_for(reader, settings, untrusted_keys(reader, key, settings, "kind"))
    try:
        if isinstance(settings, StorageSettings) and settings.principal_of:
            owner = others.get(settings.principal_of)
            settings = settings.sharing(owner and owner.settings)
            if owner:
                unset, guard = [*unset, *owner.unset], guard or owner.guard
        connection = Connection(settings, connector_type(kind)(settings), tuple(unset), guard)
    except ValueError as refusal:
        reader.fault(key, str(refusal))
        return None
    if settings.checks.model_dump(exclude_defaults=True) and not connection.runs_queries:
        reader.fault((*key, "checks"), "only PostgreSQL and Delta tables are checked; remove it")
    return connection
