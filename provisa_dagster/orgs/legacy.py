"""The older `metadata_export`, which named one provider in place of catalogs and targets."""

from typing import Any

from provisa_dagster.model.document import Document
from provisa_dagster.problems import KeyPath

CATALOG_KEYS = frozenset(
    {
        "provider",
        "endpoint",
        "auth_mode",
        "username",
        "api_key",
        "token",
        "entra_tenant_id",
        "entra_client_id",
        "entra_client_secret",
        "timeout_seconds",
    }
)
_TARGET_KEYS = frozenset({"role"})
_OFF = frozenset({"", "false", "no", "off", "0", "none"})


def modernized(settings: Document) -> Document:
    """The same settings as one catalog, named after its provider, that serves every domain."""
    export = settings.data.get("metadata_export")
    if not isinstance(export, dict) or export.get("targets"):
        return settings
    older = CATALOG_KEYS | _TARGET_KEYS
    if older.isdisjoint(export):
        return settings
    kept = {name: value for name, value in export.items() if name not in older}
    off = str(export.get("enabled")).lower() in _OFF
    if off and not (export.get("provider") and export.get("endpoint")):
        return _with(settings, {**settings.data, "metadata_export": kept}, None)

    name = export.get("provider") or "catalog"
    catalog = {"id": name, "domains": ["*"]} | _picked(export, CATALOG_KEYS)
    if catalog.get("auth_mode") == "api_key":  # the older default, written for every provider
        del catalog["auth_mode"]
    declared = settings.data.get("catalogs")
    catalogs = [*declared, catalog] if isinstance(declared, list) else [catalog]
    targets = [{"catalog": name} | _picked(export, _TARGET_KEYS)]
    data = {"catalogs": catalogs, "metadata_export": kept | {"targets": targets}}
    return _with(settings, data, len(catalogs) - 1)


def _picked(export: dict[str, Any], names: frozenset[str]) -> dict[str, Any]:
    return {name: value for name, value in export.items() if name in names and value}


def _with(settings: Document, data: dict[str, Any], added_catalog: int | None) -> Document:
    def as_written(key: KeyPath) -> KeyPath:
        if key[:2] == ("catalogs", added_catalog):
            return ("metadata_export", *key[2:])
        if key[:3] == ("metadata_export", "targets", 0):
            return ("metadata_export", *key[3:])
        return key

    return Document(
        data,
        settings.revision,
        lambda key: settings.locate(as_written(key)),
        lambda key: settings.trusted(as_written(key)),
    )
