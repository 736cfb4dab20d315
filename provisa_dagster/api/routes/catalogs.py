"""List, save, test, reset and remove catalogs."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path, Query
from pydantic import ConfigDict, Field

from provisa_dagster.api.access import Asker, Caller
from provisa_dagster.api.refusals import Refuse, faults, not_found, require_current
from provisa_dagster.api.shapes import Fault, Shape
from provisa_dagster.catalogs.protocol import Health, Reach
from provisa_dagster.orgs.editing import with_entry, with_entry_reset, without_entry
from provisa_dagster.orgs.effective import Effective
from provisa_dagster.orgs.saved import Layers, Saved
from provisa_dagster.orgs.saving import problems_of, tried
from provisa_dagster.orgs.sections import CATALOGS
from provisa_dagster.orgs.shown import entry_version, provider_of, shown_entry, shown_export
from provisa_dagster.problems import BadInput, Problem
from provisa_dagster.publish.run import check

router = APIRouter(prefix="/admin/catalogs", tags=["Catalogs"])
CatalogId = Annotated[str, Path(description="The catalog's id")]
Version = Annotated[str | None, Query(description="Refuse with 409 unless it is still this")]


class CatalogEdit(Shape):
    """The keys of the provider's `catalog_schema`. One left out is kept; null or "" clears it."""

    model_config = ConfigDict(extra="allow")

    provider: str | None = Field(None, examples=["openlineage"])
    domains: list[str] | None = Field(None, examples=[["*"]])
    version: str | None = None
    """As last read. The save is refused with 409 if the catalog has changed since."""

    def settings(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True, exclude={"version"})


class NewCatalog(CatalogEdit):
    id: str = Field(min_length=1, max_length=100)


class Catalog(Shape):
    id: str
    provider: str
    origin: Literal["file", "saved", "both"]
    """`both`: saved values lie over a file's, and can be reset."""
    hides: list[str]
    """The keys for which a file has another value."""
    targeted: bool
    config: dict[str, Any]
    """As written, with each credential as `<name>_set`, and `version`. It can be sent back."""


class CatalogList(Shape):
    catalogs: list[Catalog]
    removed: list[str]
    """In a file, but removed here. A reset brings one back."""
    problems: list[Fault]
    """What is wrong with the settings now. Nothing is published until they are mended."""


class Connection(Shape):
    catalog: str
    provider: str
    ok: bool
    reach: Reach
    error: str | None
    warnings: list[str]


@router.get("")
def list_catalogs(caller: Asker) -> CatalogList:
    return _listing(caller, caller.loader.layers())


@router.post("", status_code=201)
def add_catalog(caller: Asker, edit: NewCatalog) -> Catalog:
    """409 if the id is taken."""

    def add(layers: Layers) -> Saved:
        if edit.id in layers.catalogs:
            raise Refuse(409, "conflict", "there is a catalog with this id; choose another")
        return with_entry(layers, CATALOGS, edit.id, edit.settings())

    return _catalog(caller.save("catalog.save", edit.id, add), edit.id)


@router.get("/{catalog:path}")
def read_catalog(caller: Asker, catalog: CatalogId) -> Catalog:
    return _catalog(_having(caller.loader.layers(), catalog), catalog)


@router.put("/{catalog:path}")
def save_catalog(caller: Asker, catalog: CatalogId, edit: CatalogEdit) -> Catalog:
    """Change a catalog, or add it. A new address needs each credential again."""

    def change(layers: Layers) -> Saved:
        require_current(edit.version, entry_version(layers.of(CATALOGS), catalog))
        return with_entry(layers, CATALOGS, catalog, edit.settings())

    return _catalog(caller.save("catalog.save", catalog, change), catalog)


@router.delete("/{catalog:path}")
def remove_catalog(caller: Asker, catalog: CatalogId, version: Version = None) -> CatalogList:
    """Refused while a target names it. What was published there stays."""

    def remove(layers: Layers) -> Saved:
        require_current(version, entry_version(_having(layers, catalog).of(CATALOGS), catalog))
        if _targeted(layers, catalog):
            message = "is a target of the export; remove that target first"
            raise BadInput([Problem(message, key=("catalogs", catalog))])
        return without_entry(layers, CATALOGS, catalog)

    return _listing(caller, caller.save("catalog.remove", catalog, remove))


@router.post("/{catalog:path}/reset")
def reset_catalog(caller: Asker, catalog: CatalogId, version: Version = None) -> CatalogList:
    """Forget what was saved for it, so that the file's is in force, if there is one."""

    def reset(layers: Layers) -> Saved:
        if catalog not in layers.saved.catalogs:
            _having(layers, catalog)
        require_current(version, entry_version(layers.of(CATALOGS), catalog))
        return with_entry_reset(layers, CATALOGS, catalog)

    return _listing(caller, caller.save("catalog.reset", catalog, reset))


@router.post("/{catalog:path}/test")
def test_catalog(caller: Asker, catalog: CatalogId, edit: CatalogEdit | None = None) -> Connection:
    """Test the connection: as saved, or as it would be with the body saved. It writes nothing."""
    layers = before = caller.loader.layers()
    if edit is None or not edit.settings():
        _having(layers, catalog)
    elif caller.service.options.settings_read_only:
        raise Refuse(403, "read_only", "the settings are read-only here, so only they are tested")
    else:
        layers = Layers(layers.files, with_entry(layers, CATALOGS, catalog, edit.settings()))
    with caller.testing():
        return connection(tried(caller.loader, layers, before), catalog)


def connection(effective: Effective, catalog: str) -> Connection:
    target = effective.select([catalog], untargeted=True)[0]
    try:
        health = check(effective, [catalog])[catalog]
    except BadInput as error:
        reasons = (
            f"{each.key[-1]}: {each.message}" if each.key else each.message
            for each in error.problems
        )
        health = Health(
            Reach.UNREACHABLE if target.unset else Reach.UNAUTHORIZED, "; ".join(reasons)
        )
    return Connection(
        catalog=catalog,
        provider=target.catalog.provider,
        ok=health.ok,
        reach=health.reach,
        error=None if health.ok else health.message,
        warnings=list(health.warnings),
    )


def _having(layers: Layers, catalog: str) -> Layers:
    if catalog not in layers.catalogs:
        raise not_found("catalog")
    return layers


def _targeted(layers: Layers, catalog: str) -> bool:
    return any(each.get("catalog") == catalog for each in shown_export(layers)["targets"])


def _listing(caller: Caller, layers: Layers) -> CatalogList:
    return CatalogList(
        catalogs=[_catalog(layers, name) for name in layers.catalogs],
        removed=layers.of(CATALOGS).removed(),
        problems=faults(problems_of(caller.loader, layers), hosted=caller.org.hosted),
    )


def _catalog(layers: Layers, name: str) -> Catalog:
    overlay = layers.of(CATALOGS)
    return Catalog(
        id=name,
        provider=provider_of(layers, name),
        origin=overlay.origin(name),
        hides=overlay.hides(name),
        targeted=_targeted(layers, name),
        config=shown_entry(overlay, name) | {"version": entry_version(overlay, name)},
    )
