"""Every check on `catalogs`, `metadata_export` and `connections`, wherever they came from."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from provisa_dagster.catalogs.abilities import TakesResults
from provisa_dagster.catalogs.registry import provider_names, provider_type
from provisa_dagster.catalogs.settings import CatalogSettings, Destination, Engine, TargetSettings
from provisa_dagster.model.document import Document
from provisa_dagster.model.references import References
from provisa_dagster.orgs.addressed import guard_for, untrusted_keys
from provisa_dagster.orgs.confinement import Confinement
from provisa_dagster.orgs.connection import Connection, read_connections
from provisa_dagster.orgs.export import ExportSettings, Webhook
from provisa_dagster.orgs.fields import steers
from provisa_dagster.orgs.landed import landed_role, landed_target
from provisa_dagster.orgs.legacy import modernized
from provisa_dagster.orgs.reading import Reader
from provisa_dagster.orgs.target import Target
from provisa_dagster.problems import BadInput, KeyPath, Problem, nearest
from provisa_dagster.transport.addresses import AddressGuard

_EXPORT: KeyPath = ("metadata_export",)
# These decide what is published and under which names, so no command can do without them.
_ALWAYS_NEEDED = frozenset({"id", "provider", "domains", "namespace"})


@dataclass(frozen=True)
class Known:
    """What settings may refer to in the model."""

    org: str
    roles: Collection[str]
    has_role: Callable[[str], bool]
    domains: Collection[str]
    sources: Collection[str]
    engine: Engine = field(default_factory=Engine)


@dataclass(frozen=True)
class OrgSettings:
    export: ExportSettings
    catalogs: dict[str, Target]
    """All of them by id, whether or not a target names them."""
    targets: dict[str, Target]
    dormant: dict[str, Target] = field(default_factory=dict)
    """Landed-table reconciles that are not asked for. One can be retired by its id."""
    connections: dict[str, Connection] = field(default_factory=dict)
    webhook: Webhook | None = None


@dataclass(frozen=True)
class _Catalog:
    key: KeyPath
    provider: str
    settings: CatalogSettings | None
    """None if they are faulty."""
    unset: tuple[Problem, ...]


def validate_settings(
    document: Document, known: Known, references: References, confinement: Confinement | None = None
) -> OrgSettings:
    """Raises `BadInput` with every problem at once."""
    reader = Reader(modernized(document), references, confinement)
    catalogs = _catalogs(reader, known)
    written = reader.document.data.get("metadata_export") or {}
    if not isinstance(written, dict):
        reader.fault(_EXPORT, "must be a mapping with `enabled` and `targets`")
        written = {}
    export = reader.read(ExportSettings, _EXPORT, written | {"targets": None})
    if export and export.enabled and not written.get("targets"):
        reader.fault(_EXPORT, "is enabled but has no `targets`; add one, or set `enabled: false`")
    targeted = _targets(reader, written.get("targets"), catalogs, known)
    built = _built(reader, catalogs, targeted, known)
    landed = {each.id: each for each in map(landed_target, built.values()) if each}
    for name in landed:
        if catalog := catalogs.get(name):
            message = f"'{name}' is the id of another catalog's landed-table reconcile; rename it"
            reader.fault((*catalog.key, "id"), message)
    connections = read_connections(reader)
    if reader.problems or export is None:
        raise BadInput(reader.problems)
    # A target with `landed` and no role of its own asks for that reconcile alone.
    targets = {n: built[n] for n in targeted if built[n].role or not landed_role(targeted[n])}
    landing = {name: each for name, each in landed.items() if each.role}
    dormant = {name: each for name, each in landed.items() if not each.role}
    webhook = webhook_in(reader, export)
    return OrgSettings(export, built | landing, targets | landing, dormant, connections, webhook)


def webhook_in(reader: Reader, export: ExportSettings) -> Webhook | None:
    trusted = reader.document.trusted((*_EXPORT, "webhook_url"))
    guard = None if trusted else reader.confinement.guard
    return Webhook(export.webhook_url, guard) if export.webhook_url else None


def _catalogs(reader: Reader, known: Known) -> dict[str, _Catalog | None]:
    """By id. One with no usable provider is None, so that its targets are not called unknown."""
    catalogs: dict[str, _Catalog | None] = {}
    for key, written in reader.entries(("catalogs",), reader.document.data.get("catalogs")):
        name = reader.text((*key, "id"), written.get("id"))
        catalog = _catalog(reader, key, written | {"id": name or "?"}, known)
        if name in catalogs:
            reader.fault((*key, "id"), f"two catalogs have the id '{name}'; rename one")
        elif name is not None:
            catalogs[name] = catalog
    return catalogs


def _catalog(
    reader: Reader, key: KeyPath, written: dict[str, Any], known: Known
) -> _Catalog | None:
    domains = written.get("domains")
    for index, entry in enumerate(domains if isinstance(domains, list) else ()):
        domain = reader.text((*key, "domains", index), entry)
        if domain and domain != "*" and domain not in known.domains:
            message = f"unknown domain '{domain}'.{nearest(domain, known.domains)}"
            reader.fault((*key, "domains", index), message)
    provider = reader.text((*key, "provider"), written.get("provider"))
    if provider not in provider_names():
        if provider is not None:
            hint = (
                f"{nearest(provider, provider_names())} Installed: {', '.join(provider_names())}."
            )
            reader.fault((*key, "provider"), f"unknown provider '{provider}'.{hint}")
        return None
    try:
        kind = provider_type(provider).catalog_settings
    except ImportError as error:
        reader.fault((*key, "provider"), f"the provider '{provider}' cannot be loaded: {error}")
        return None
    unset: list[Problem] = []
    deferrable = kind.model_fields.keys() - _ALWAYS_NEEDED
    settings = reader.read(kind, key, written, unset=unset, deferrable=deferrable)
    return _Catalog(key, provider, settings, tuple(unset))


def _targets(
    reader: Reader, written: object, catalogs: dict[str, _Catalog | None], known: Known
) -> dict[str, TargetSettings | None]:
    targets: dict[str, TargetSettings | None] = {}
    for key, entry in reader.entries((*_EXPORT, "targets"), written):
        role = entry.get("role") and reader.text((*key, "role"), entry["role"])
        if role and not known.has_role(role):
            reader.fault((*key, "role"), f"unknown role '{role}'.{nearest(role, known.roles)}")
        name = reader.text((*key, "catalog"), entry.get("catalog"))
        if name is None:
            continue
        if name not in catalogs:
            hint = nearest(name, catalogs) or " Add it under `catalogs`."
            reader.fault((*key, "catalog"), f"unknown catalog '{name}'.{hint}")
        elif name in targets:
            reader.fault((*key, "catalog"), f"two targets name the catalog '{name}'; keep one")
        elif catalog := catalogs[name]:
            provider = provider_type(catalog.provider)
            target = targets[name] = _target(reader, provider.target_settings, key, entry, known)
            if target and target.push_quality and not isinstance(provider, TakesResults):
                message = f"a {catalog.provider} catalog takes no quality results; remove this"
                reader.fault((*key, "push_quality"), message)
        else:
            targets[name] = None
    return targets


def _target(
    reader: Reader, kind: type[TargetSettings], key: KeyPath, entry: dict[str, Any], known: Known
) -> TargetSettings | None:
    target = reader.read(kind, key, entry)
    if (role := landed_role(target)) and not known.has_role(role):
        message = f"unknown role '{role}'.{nearest(role, known.roles)}"
        reader.fault((*key, "landed", "role"), message)
    for within, source in target.sources_named().items() if target else ():
        if source not in known.sources:
            message = f"unknown source '{source}'.{nearest(source, known.sources)}"
            reader.fault((*key, *within), message)
    return target


def _built(
    reader: Reader,
    catalogs: dict[str, _Catalog | None],
    targets: dict[str, TargetSettings | None],
    known: Known,
) -> dict[str, Target]:
    built: dict[str, Target] = {}
    sites: dict[tuple[str, str], str] = {}
    for name, catalog in catalogs.items():
        if catalog is None or catalog.settings is None:
            continue
        kind = provider_type(catalog.settings.provider)
        target = targets[name] if name in targets else _no_target(kind.target_settings, name)
        if target is None:
            continue
        destination = Destination(known.org, catalog.settings, target, known.engine)
        try:
            guard = _guard(reader, catalog.key, catalog.settings)
            built[name] = Target(destination, kind(destination), catalog.unset, guard=guard)
        except ValueError as refusal:
            reader.fault(catalog.key, str(refusal))
            continue
        other = sites.setdefault((built[name].provider.address, destination.namespace), name)
        if other != name and not catalog.unset:
            message = f"has the address and namespace of '{other}'; give it another `namespace`"
            reader.fault(catalog.key, message)
    return built


def _guard(reader: Reader, key: KeyPath, settings: CatalogSettings) -> AddressGuard | None:
    untrusted = untrusted_keys(reader, key, settings, "provider")
    for name in filter(steers, untrusted) if settings.uses_engine else ():
        message = "decides where the engine's credential is sent, so only a file can set it"
        reader.fault((*key, name), message)
    if settings.uses_engine and not engine_url_is_trusted(reader.document):
        return reader.confinement.guard
    return guard_for(reader, settings, untrusted)


def engine_url_is_trusted(settings: Document) -> bool:
    from_environment = bool(os.environ.get("PROVISA_ENGINE_URL"))
    return from_environment or settings.trusted(("federation_engine_url",))


def _no_target(kind: type[TargetSettings], catalog: str) -> TargetSettings:
    """Defaults, and None for what only a target could state."""
    required = {name: None for name, spec in kind.model_fields.items() if spec.is_required()}
    values: dict[str, Any] = required | {"catalog": catalog}
    return kind.model_construct(**values)
