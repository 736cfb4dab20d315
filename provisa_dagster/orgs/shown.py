"""Settings as they may be shown: as written, with each credential only as set or not set."""

import re
from typing import Any

from pydantic import TypeAdapter

from provisa_dagster.catalogs.settings import Settings
from provisa_dagster.orgs.export import ExportSettings
from provisa_dagster.orgs.fields import credential_keys, settings_of
from provisa_dagster.orgs.overlay import Entry, Overlay, fingerprint, same
from provisa_dagster.orgs.saved import EXPORT, Layers
from provisa_dagster.orgs.sections import SECTIONS

SET_SUFFIX = "_set"
_USER_IN_URL = re.compile(r"(?<=://)[^/\s]*@")


def shown_entry(overlay: Overlay, name: str) -> Entry:
    entry, section = overlay.entries[name], overlay.section
    kind = section.type_of(entry.get(section.selector))
    flags = {f"{key}{SET_SUFFIX}": bool(entry.get(key)) for key in credential_keys(kind)}
    return _open_part(kind, entry) | flags


def shown_export(layers: Layers) -> Entry:
    secret, fields = credential_keys(ExportSettings), ExportSettings.model_fields
    defaults = {name: field.default for name, field in fields.items() if name not in secret}
    flags = {f"{key}{SET_SUFFIX}": key in layers.export for key in secret}
    written = _open_part(ExportSettings, layers.export)
    listed = layers.export.get("targets")
    targets = [
        _open_part(settings_of(provider_of(layers, each.get("catalog")))[1], each)
        for each in (listed if isinstance(listed, list) else ())
        if isinstance(each, dict)
    ]
    return defaults | written | flags | {"targets": targets}


def provider_of(layers: Layers, catalog: object) -> str:
    return str(layers.catalogs.get(str(catalog), {}).get("provider") or "")


def entry_version(overlay: Overlay, name: str) -> str:
    """Moves when the entry is edited, here or in its file. Empty if there is none."""
    if name not in overlay.entries:
        return ""
    saved = overlay.saved(name)
    return fingerprint([shown_entry(overlay, name), saved.stamp if saved else ""])


def changes_between(before: Layers, after: Layers) -> list[dict[str, Any]]:
    """For the audit log."""
    changes = _changes(EXPORT, shown_export(before), shown_export(after))
    changes += [
        {"setting": f"{EXPORT}.{key}", "before": "set", "after": "replaced"}
        for key, secret in after.saved.secrets.items()
        if secret.entered and key in before.export
    ]
    for section in SECTIONS:
        changes += _entry_changes(before.of(section), after.of(section))
    return changes


def _entry_changes(before: Overlay, after: Overlay) -> list[dict[str, Any]]:
    changes = []
    for name in before.entries | after.entries:
        prefix, saved = f"{after.section.key}.{name}", after.saved(name)
        then, now = (shown_entry(e, name) if name in e.entries else {} for e in (before, after))
        changes += _changes(prefix, then, now)
        changes += [
            {"setting": f"{prefix}.{key}", "before": "set", "after": "replaced"}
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
