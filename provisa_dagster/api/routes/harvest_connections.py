"""List, save, test, reset and remove the connections that are harvested."""

from functools import cache
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path
from pydantic import ConfigDict, Field

from provisa_dagster.api.access import Asker, Caller
from provisa_dagster.api.refusals import Refuse, faults, not_found, require_current
from provisa_dagster.api.routes.catalogs import Version
from provisa_dagster.api.shapes import Fault, Shape
from provisa_dagster.catalogs.protocol import Reach
from provisa_dagster.connectors.registry import CONNECTOR_NAMES, connector_type
from provisa_dagster.harvest.checks.recording import forget
from provisa_dagster.harvest.extracting import health_of
from provisa_dagster.orgs.connection_settings import connection_type
from provisa_dagster.orgs.editing import with_entry, with_entry_reset, without_entry
from provisa_dagster.orgs.fields import credential_keys
from provisa_dagster.orgs.saved import Layers, Saved
from provisa_dagster.orgs.saving import problems_of, tried
from provisa_dagster.orgs.sections import CONNECTIONS
from provisa_dagster.orgs.shown import entry_version, shown_entry
from provisa_dagster.store.harvest.snapshots import Head, Snapshots

router = APIRouter()
ONE = "/connections/{connection}"
ConnectionId = Annotated[str, Path(description="The connection's id")]


class ConnectionEdit(Shape):
    """The keys of the kind's `settings_schema`. One left out is kept; null or "" clears it."""

    model_config = ConfigDict(extra="allow")

    kind: str | None = None
    version: str | None = None
    """As last read. The save is refused with 409 if the connection has changed since."""

    def settings(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True, exclude={"version"})


class NewConnection(ConnectionEdit):
    id: str = Field(min_length=1, max_length=100)


class HarvestConnection(Shape):
    id: str
    kind: str
    origin: Literal["file", "saved", "both"]
    """`both`: saved values lie over a file's, and can be reset."""
    hides: list[str]
    """The keys for which a file has another value."""
    config: dict[str, Any]
    """As written, with each credential as `<name>_set`, and `version`. It can be sent back."""
    latest: Head | None
    """Its latest snapshot."""


class ConnectionList(Shape):
    connections: list[HarvestConnection]
    removed: list[str]
    """In a file, but removed here. A reset brings one back."""
    problems: list[Fault]


class ConnectionKind(Shape):
    name: str
    title: str
    settings_schema: dict[str, Any]
    """JSON Schema of a connection's settings. A credential is `writeOnly`."""


class ConnectionTest(Shape):
    ok: bool
    reach: Reach
    error: str | None
    warnings: list[str]


@router.get("/kinds")
def list_connection_kinds(_: Asker) -> list[ConnectionKind]:
    return list(map(_kind, CONNECTOR_NAMES))


@router.get("/connections")
def list_connections(caller: Asker) -> ConnectionList:
    return _listing(caller, caller.loader.layers())


@router.post("/connections", status_code=201)
def add_connection(caller: Asker, edit: NewConnection) -> HarvestConnection:
    """409 if the id is taken."""

    def add(layers: Layers) -> Saved:
        if edit.id in layers.of(CONNECTIONS).entries:
            raise Refuse(409, "conflict", "there is a connection with this id; choose another")
        return with_entry(layers, CONNECTIONS, edit.id, edit.settings())

    return _connection(caller, caller.save("connection.save", edit.id, add), edit.id)


@router.get(ONE)
def read_connection(caller: Asker, connection: ConnectionId) -> HarvestConnection:
    return _connection(caller, _having(caller.loader.layers(), connection), connection)


@router.put(ONE)
def save_connection(
    caller: Asker, connection: ConnectionId, edit: ConnectionEdit
) -> HarvestConnection:
    """Change a connection, or add it. A new address needs each credential again."""

    def change(layers: Layers) -> Saved:
        _require_version(edit.version, layers, connection)
        return with_entry(layers, CONNECTIONS, connection, edit.settings())

    return _connection(caller, caller.save("connection.save", connection, change), connection)


@router.delete(ONE)
def remove_connection(
    caller: Asker, connection: ConnectionId, version: Version = None
) -> ConnectionList:
    """Its snapshots and results go too, unless a file still has it. The model is not changed."""

    def remove(layers: Layers) -> Saved:
        _require_version(version, _having(layers, connection), connection)
        return without_entry(layers, CONNECTIONS, connection)

    return _after(caller, caller.save("connection.remove", connection, remove), connection)


@router.post(f"{ONE}/reset")
def reset_connection(
    caller: Asker, connection: ConnectionId, version: Version = None
) -> ConnectionList:
    """Forget what was saved for it, so that the file's is in force, if there is one."""

    def reset(layers: Layers) -> Saved:
        if connection not in layers.saved.connections:
            _having(layers, connection)
        _require_version(version, layers, connection)
        return with_entry_reset(layers, CONNECTIONS, connection)

    return _after(caller, caller.save("connection.reset", connection, reset), connection)


@router.post(f"{ONE}/test")
def test_connection(
    caller: Asker, connection: ConnectionId, edit: ConnectionEdit | None = None
) -> ConnectionTest:
    """Test it: as saved, or as it would be with the body saved. It saves nothing."""
    layers = before = caller.loader.layers()
    if edit is None or not edit.settings():
        _having(layers, connection)
    elif caller.service.options.settings_read_only:
        raise Refuse(403, "read_only", "the settings are read-only here, so only they are tested")
    else:
        layers = Layers(layers.files, with_entry(layers, CONNECTIONS, connection, edit.settings()))
    with caller.testing():
        health = health_of(tried(caller.loader, layers, before).settings.connections[connection])
    error = None if health.ok else health.message
    return ConnectionTest(
        ok=health.ok, reach=health.reach, error=error, warnings=[*health.warnings]
    )


def snapshots_of(caller: Caller, connection: str) -> Snapshots:
    _having(caller.loader.layers(), connection)
    return Snapshots(caller.store, caller.name, connection)


def _having(layers: Layers, connection: str) -> Layers:
    if connection not in layers.of(CONNECTIONS).entries:
        raise not_found("connection")
    return layers


def _require_version(given: str | None, layers: Layers, connection: str) -> None:
    require_current(given, entry_version(layers.of(CONNECTIONS), connection))


def _after(caller: Caller, layers: Layers, removed: str) -> ConnectionList:
    """Or else the next connection of that id would inherit another database's history."""
    if removed not in layers.of(CONNECTIONS).in_file:
        Snapshots(caller.store, caller.name, removed).forget()
        forget(caller.store, caller.name, removed)
    return _listing(caller, layers)


def _listing(caller: Caller, layers: Layers) -> ConnectionList:
    overlay = layers.of(CONNECTIONS)
    own = (e for e in problems_of(caller.loader, layers) if e.key[:1] == (CONNECTIONS.key,))
    return ConnectionList(
        connections=[_connection(caller, layers, name) for name in overlay.entries],
        removed=overlay.removed(),
        problems=faults(own, hosted=caller.org.hosted),
    )


def _connection(caller: Caller, layers: Layers, name: str) -> HarvestConnection:
    overlay = layers.of(CONNECTIONS)
    return HarvestConnection(
        id=name,
        kind=str(overlay.entries[name].get("kind") or ""),
        origin=overlay.origin(name),
        hides=overlay.hides(name),
        config=shown_entry(overlay, name) | {"version": entry_version(overlay, name)},
        latest=next(iter(Snapshots(caller.store, caller.name, name).heads(1)), None),
    )


@cache
def _kind(name: str) -> ConnectionKind:
    whole = connection_type(name)
    schema = whole.model_json_schema()
    for key in credential_keys(whole):
        schema["properties"][key] |= {"writeOnly": True, "format": "password"}
    return ConnectionKind(name=name, title=connector_type(name).title, settings_schema=schema)
