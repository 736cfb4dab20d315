"""From a request to the settings that it would leave saved. Pure.

A key that a request leaves out is kept, and one that it gives as null or "" is taken away.
"""

import secrets
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from provisa_dagster.orgs.export import ExportSettings
from provisa_dagster.orgs.fields import credential_keys, path_keys, settings_of, steers
from provisa_dagster.orgs.overlay import Entry, Overlay, SavedEntry, same
from provisa_dagster.orgs.saved import EXPORT, SAVED, Layers, Saved, SavedSecret
from provisa_dagster.orgs.sections import Section
from provisa_dagster.orgs.shown import SET_SUFFIX
from provisa_dagster.problems import BadInput, KeyPath, Problem, nearest

_AGAIN = "must be entered again, or cleared, because the address that it is sent to changes"


def with_entry(layers: Layers, section: Section, name: str, request: Mapping[str, Any]) -> Saved:
    """Raises `BadInput` for what only a request can get wrong. The validator finds the rest."""
    try:
        return _with_entry(layers, section, name, request)
    except BadInput as error:
        at = (section.key, name)
        raise BadInput(replace(e, key=(*at, *e.key)) for e in error.problems) from None


def _with_entry(layers: Layers, section: Section, name: str, request: Mapping[str, Any]) -> Saved:
    overlay, selector = layers.of(section), section.selector
    before = overlay.entries.get(name, {})
    provider = request.get(selector) or before.get(selector)
    if not provider or not isinstance(provider, str):
        raise _refusal(selector, "is required, as text")
    if "${" in provider or provider != provider.strip():  # its credentials would not be known
        raise _refusal(selector, f"must be a {selector}'s name, not a reference")
    if name != name.strip() or not name.isprintable() or "${" in name or not name.strip("./"):
        raise _refusal("id", "must be plain text with no space at either end")
    if request.get("id", name) != name:
        raise _refusal("id", f"cannot be changed; add a {section.noun} with the new id")
    kept = _starting_point(overlay, name, provider)
    edited = _edited(section, kept, overlay.in_file[name] if kept.over_file else {}, request)
    after = Overlay(section, layers.files, {name: edited}).entries[name]
    if problems := list(_left_behind(overlay, before, after, edited, request)):
        raise BadInput(problems)
    if edited.entered or edited.sealed != kept.sealed:
        edited = replace(edited, stamp=secrets.token_hex(8))
    if edited.entered and any(key not in edited.entered for key in edited.sealed):
        # Those that stay must not come back to life because the file moved the address.
        stale = overlay.address_of(after) != kept.sealed_for
        edited = replace(edited, sealed={} if stale else edited.sealed)
    sealed_for = overlay.address_of(after) if edited.entered else kept.sealed_for
    return _with(layers.saved, section, name, replace(edited, sealed_for=sealed_for))


def without_entry(layers: Layers, section: Section, name: str) -> Saved:
    if name in layers.of(section).in_file:
        return _with(layers.saved, section, name, None)
    return with_entry_reset(layers, section, name)


def with_entry_reset(layers: Layers, section: Section, name: str) -> Saved:
    others = {each: saved for each, saved in layers.saved.of(section).items() if each != name}
    return layers.saved.having(section, others)


def with_export(layers: Layers, request: Mapping[str, Any]) -> Saved:
    export = dict(layers.saved.export)
    secret = credential_keys(ExportSettings)
    for key, value in request.items():
        if key in (f"{each}{SET_SUFFIX}" for each in secret):
            continue
        if key not in ExportSettings.model_fields:
            raise BadInput([_unknown((EXPORT, key), list(ExportSettings.model_fields))])
        if key in secret and value:
            export[key] = SavedSecret(secrets.token_hex(8), entered=str(value))
        else:
            _set(export, layers.file_export, key, value, follows_file=False)
    for index, target in enumerate(request.get("targets") or ()):
        provider = layers.catalogs.get(target.get("catalog"), {}).get("provider")
        for key in target.keys() & credential_keys(settings_of(provider)[1]):
            at = (EXPORT, "targets", index, key)
            raise BadInput([Problem("is a credential, so only a file can set it", SAVED, at)])
    return replace(layers.saved, export=export)


def _starting_point(overlay: Overlay, name: str, provider: str) -> SavedEntry:
    before, section = overlay.entries.get(name, {}), overlay.section
    if before.get(section.selector) != provider:
        return SavedEntry(provider, False, {k: before[k] for k in section.carried if k in before})
    return overlay.saved(name) or SavedEntry(provider, over_file=True)


def _edited(
    section: Section, kept: SavedEntry, in_file: Entry, request: Mapping[str, Any]
) -> SavedEntry:
    kind = section.type_of(kept.provider)
    secret, paths = credential_keys(kind), path_keys(kind)
    values, sealed, entered = dict(kept.values), dict(kept.sealed), {}
    for key, value in request.items():
        is_flag = key.endswith(SET_SUFFIX) and key not in kind.model_fields
        if key in ("id", section.selector) or is_flag:
            continue
        if key not in secret:
            _set(values, in_file, key, value, follows_file=steers(key) or key in paths)
            continue
        if not isinstance(value, str | None):
            raise _refusal(key, "must be text")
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
    overlay: Overlay, before: Entry, after: Entry, edited: SavedEntry, request: Mapping[str, Any]
) -> Iterator[Problem]:
    """The credentials that would follow the entry to a new address."""
    secret = overlay.secret_keys(after)
    rerouted = any(steers(key) and request[key] for key in request.keys() & secret)
    if rerouted or overlay.address_of(before) != overlay.address_of(after):
        for key in secret:
            if key in after and key not in edited.entered:
                yield Problem(_AGAIN, SAVED, (key,))


def _with(saved: Saved, section: Section, name: str, entry: SavedEntry | None) -> Saved:
    return saved.having(section, {**saved.of(section), name: entry})


def _refusal(key: str, message: str) -> BadInput:
    return BadInput([Problem(message, SAVED, (key,))])


def _unknown(key: KeyPath, known: list[str]) -> Problem:
    return Problem(f"unknown setting.{nearest(str(key[-1]), known)}", SAVED, key)
