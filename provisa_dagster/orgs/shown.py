"""Settings as they may be shown: as written, with each credential only as set or not set."""

import re
from typing import Any

from pydantic import TypeAdapter

from provisa_dagster.catalogs.settings import Settings
from provisa_dagster.orgs.export import ExportSettings
from provisa_dagster.orgs.fields import credential_keys, settings_of
from provisa_dagster.orgs.saved import EXPORT, Entry, Layers, fingerprint, same

SET_SUFFIX = "_set"
_USER_IN_URL = re.compile(r"(?<=://)[^/\s]*@")


def shown_catalog(layers: Layers, name: str) -> Entry:
    entry = layers.catalogs[name]
    kind = settings_of(entry.get("provider"))[0]
    flags = {f"{key}{SET_SUFFIX}": bool(entry.get(key)) for key in credential_keys(kind)}
    return _open_part(kind, entry) | flags


def shown_export(layers: Layers) -> Entry:
    defaults = {name: field.default for name, field in ExportSettings.model_fields.items()}
    written = _open_part(ExportSettings, layers.export)
    listed = layers.export.get("targets")
    targets = [
        _open_part(settings_of(provider_of(layers, each.get("catalog")))[1], each)
        for each in (listed if isinstance(listed, list) else ())
        if isinstance(each, dict)
    ]
    return defaults | written | {"targets": targets}


def provider_of(layers: Layers, catalog: object) -> str:
    return str(layers.catalogs.get(str(catalog), {}).get("provider") or "")


def catalog_version(layers: Layers, name: str) -> str:
    """Moves when the catalog is edited, here or in its file. Empty if there is none."""
    if name not in layers.catalogs:
        return ""
    saved = layers.saved_catalog(name)
    return fingerprint([shown_catalog(layers, name), saved.stamp if saved else ""])


def changes_between(before: Layers, after: Layers) -> list[dict[str, Any]]:
    """For the audit log."""
    changes = _changes(EXPORT, shown_export(before), shown_export(after))
    for name in before.catalogs | after.catalogs:
        then, now = (shown_catalog(e, name) if name in e.catalogs else {} for e in (before, after))
        changes += _changes(f"catalogs.{name}", then, now)
        saved = after.saved_catalog(name)
        changes += [
            {"setting": f"catalogs.{name}.{key}", "before": "set", "after": "replaced"}
            for key in (saved.entered if saved else ())
            if then.get(f"{key}{SET_SUFFIX}")
        ]
    return changes


def _changes(prefix: str, then: Entry, now: Entry) -> list[dict[str, Any]]:
    return [
        {"setting": f"{prefix}.{key}", "before": then.get(key), "after": now.get(key)}
        for key in then | now
        if not same(then.get(key), now.get(key))
        and (then.get(key) or now.get(key) or not key.endswith(SET_SUFFIX))
    ]


def _open_part(kind: type[Settings], entry: Entry) -> Entry:
    """An unknown key is left out, since it may be a credential's name misspelt."""
    secret = credential_keys(kind)
    return {
        key: _typed(kind.model_fields[key].annotation, value)
        for key, value in entry.items()
        if key in kind.model_fields and key not in secret and value is not None
    }


def _typed(annotation: object, value: object) -> object:
    """A file's scalars are text, and JSON has better."""
    if not isinstance(value, str):
        return value
    if annotation in (bool, int, float):
        try:
            typed = TypeAdapter(annotation, config={"allow_inf_nan": False}).validate_python(value)
        except ValueError:
            return value
        return typed
    return _USER_IN_URL.sub("***@", value)
