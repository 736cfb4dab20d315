"""The lists in an org's settings whose entries have an id, a type of their own and credentials."""

from collections.abc import Callable
from dataclasses import dataclass

from provisa_dagster.catalogs.settings import Settings
from provisa_dagster.orgs.connection_settings import ConnectionSettings, connection_type
from provisa_dagster.orgs.fields import settings_of


@dataclass(frozen=True)
class Section:
    key: str
    noun: str
    selector: str
    """The key that decides an entry's type."""
    type_of: Callable[[object], type[Settings]]
    """For an unknown selector, the keys that all entries have."""
    carried: tuple[str, ...]
    """The keys that outlive a change of the selector."""


def _connection_type(kind: object) -> type[Settings]:
    try:
        return connection_type(str(kind))
    except KeyError:
        return ConnectionSettings


CATALOGS = Section("catalogs", "catalog", "provider", lambda of: settings_of(of)[0], ("domains",))
CONNECTIONS = Section("connections", "connection", "kind", _connection_type, ("source",))
SECTIONS = (CATALOGS, CONNECTIONS)
