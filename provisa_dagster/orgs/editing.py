"""From a request to the settings that it would leave saved. Pure.

A key that a request leaves out is kept, and one that it gives as null or "" is taken away.
"""

import secrets
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from provisa_dagster.orgs.export import ExportSettings
from provisa_dagster.orgs.fields import credential_keys, path_keys, settings_of, steers
from provisa_dagster.orgs.saved import (
    EXPORT,
    SAVED,
    Entry,
    Layers,
    Saved,
    SavedCatalog,
    address_of,
    same,
)
from provisa_dagster.orgs.shown import SET_SUFFIX
from provisa_dagster.problems import BadInput, KeyPath, Problem, nearest

_AGAIN = "must be entered again, or cleared, because the address that it is sent to changes"


def with_catalog(layers: Layers, name: str, request: Mapping[str, Any]) -> Saved:
    """Raises `BadInput` for what only a request can get wrong. The validator finds the rest."""
    try:
        return _with_catalog(layers, name, request)
    except BadInput as error:
        at = ("catalogs", name)
        raise BadInput(replace(e, key=(*at, *e.key)) for e in error.problems) from None


def _with_catalog(layers: Layers, name: str, request: Mapping[str, Any]) -> Saved:
    before = layers.catalogs.get(name, {})
    provider = request.get("provider") or before.get("provider")
    if not provider or not isinstance(provider, str):
        raise BadInput([Problem("is required, as text", SAVED, ("provider",))])
    if "${" in provider:  # which keys are credentials would not be known
        raise BadInput(
            [Problem("must be a provider's name, not a reference", SAVED, ("provider",))]
        )
    if name != name.strip() or not name.isprintable() or "${" in name or not name.strip("./"):
        raise BadInput([Problem("must be plain text with no space at either end", SAVED, ("id",))])
    if request.get("id", name) != name:
        raise BadInput(
            [Problem("cannot be changed; add a catalog with the new id", SAVED, ("id",))]
        )
    kept = _starting_point(layers, name, provider)
    edited = _edited(kept, layers.file_catalogs[name] if kept.over_file else {}, request)
    after = Layers(layers.files, _with(layers.saved, name, edited)).catalogs[name]
    if problems := list(_left_behind(before, after, edited, request)):
        raise BadInput(problems)
    if edited.entered or edited.sealed != kept.sealed:
        edited = replace(edited, stamp=secrets.token_hex(8))
    if edited.entered and any(key not in edited.entered for key in edited.sealed):
        # Those that stay must not come back to life because the file moved the address.
        stale = address_of(after) != kept.sealed_for
        edited = replace(edited, sealed={} if stale else edited.sealed)
    sealed_for = address_of(after) if edited.entered else kept.sealed_for
    return _with(layers.saved, name, replace(edited, sealed_for=sealed_for))


def without_catalog(layers: Layers, name: str) -> Saved:
    if name in layers.file_catalogs:
        return _with(layers.saved, name, None)
    return with_catalog_reset(layers, name)


def with_catalog_reset(layers: Layers, name: str) -> Saved:
    others = {each: saved for each, saved in layers.saved.catalogs.items() if each != name}
    return replace(layers.saved, catalogs=others)


def with_export(layers: Layers, request: Mapping[str, Any]) -> Saved:
    export = dict(layers.saved.export)
    for key, value in request.items():
        if key not in ExportSettings.model_fields:
            raise BadInput([_unknown((EXPORT, key), list(ExportSettings.model_fields))])
        _set(export, layers.file_export, key, value, follows_file=False)
    for index, target in enumerate(request.get("targets") or ()):
        provider = layers.catalogs.get(target.get("catalog"), {}).get("provider")
        for key in target.keys() & credential_keys(settings_of(provider)[1]):
            at = (EXPORT, "targets", index, key)
            raise BadInput([Problem("is a credential, so only a file can set it", SAVED, at)])
    return replace(layers.saved, export=export)


def _starting_point(layers: Layers, name: str, provider: str) -> SavedCatalog:
    """With another provider, nothing is kept but the domains."""
    before = layers.catalogs.get(name, {})
    if before.get("provider") != provider:
        return SavedCatalog(
            provider, False, {"domains": before["domains"]} if "domains" in before else {}
        )
    return layers.saved_catalog(name) or SavedCatalog(provider, over_file=True)


def _edited(kept: SavedCatalog, in_file: Entry, request: Mapping[str, Any]) -> SavedCatalog:
    kind = settings_of(kept.provider)[0]
    secret, paths = credential_keys(kind), path_keys(kind)
    values, sealed, entered = dict(kept.values), dict(kept.sealed), {}
    for key, value in request.items():
        if key in ("id", "provider") or (key.endswith(SET_SUFFIX) and key not in kind.model_fields):
            continue
        if key not in secret:
            _set(values, in_file, key, value, follows_file=steers(key) or key in paths)
            continue
        if not isinstance(value, str | None):
            raise BadInput([Problem("must be text", SAVED, (key,))])
        sealed.pop(key, None)
        _set(values, {} if value else in_file, key, None, follows_file=False)
        if value:
            entered[key] = value
    return replace(kept, values=values, sealed=sealed, entered=entered)


def _set(values: Entry, in_file: Entry, key: str, value: object, *, follows_file: bool) -> None:
    """An address, a path or a reference that repeats the file's stays the file's, and trusted."""
    value = None if value == "" else value
    follows_file = follows_file or value is None or "${" in str(value)
    if follows_file and same(value, in_file.get(key)):
        values.pop(key, None)
    else:
        values[key] = value


def _left_behind(
    before: Entry, after: Entry, edited: SavedCatalog, request: Mapping[str, Any]
) -> Iterator[Problem]:
    """The credentials that would follow the catalog to a new address."""
    secret = credential_keys(settings_of(edited.provider)[0])
    rerouted = any(steers(key) and request[key] for key in request.keys() & secret)
    if rerouted or address_of(before) != address_of(after):
        for key in secret:
            if key in after and key not in edited.entered:
                yield Problem(_AGAIN, SAVED, (key,))


def _with(saved: Saved, name: str, catalog: SavedCatalog | None) -> Saved:
    return replace(saved, catalogs={**saved.catalogs, name: catalog})


def _unknown(key: KeyPath, known: list[str]) -> Problem:
    return Problem(f"unknown setting.{nearest(str(key[-1]), known)}", SAVED, key)
