"""Saves settings: checked as the files are, as a whole, and never over somebody else's edit."""

from collections.abc import Callable
from dataclasses import replace

from provisa_dagster.orgs.effective import Effective, OrgLoader
from provisa_dagster.orgs.overlay import SavedEntry
from provisa_dagster.orgs.saved import EXPORT, SAVED, Layers, Saved, SavedSecret
from provisa_dagster.orgs.sections import CATALOGS, SECTIONS, Section
from provisa_dagster.orgs.shown import changes_between
from provisa_dagster.problems import BadInput, KeyPath, Problem
from provisa_dagster.store.audit import Act
from provisa_dagster.store.sealing import seal, unseal
from provisa_dagster.store.settings import orgs_with_settings, read_settings, write_settings
from provisa_dagster.store.store import Store

Edit = Callable[[Layers], Saved]


def save(loader: OrgLoader, store: Store, edit: Edit, act: Act) -> Layers:
    """Returns what is then in force. Raises `BadInput`, or whatever `edit` does."""
    while True:  # each further turn means that another save has succeeded
        before = loader.layers()
        after = Layers(before.files, edit(before))
        if after.saved == before.saved:
            return before
        try:
            tried(loader, after, before)
        except BadInput as error:
            if problems := _not_excused(error, loader, before, after):
                raise BadInput(problems) from None
        audited = replace(act, detail={"changes": changes_between(before, after)})
        sealed = _resealed(after.saved, lambda each: each.sealed | _sealed(each.entered))
        sealed = _with_secrets(sealed, lambda each: each.sealed or seal(each.entered))
        if write_settings(store, before.saved.serial, sealed.document(), audited):
            return Layers(before.files, sealed)


def tried(loader: OrgLoader, layers: Layers, before: Layers) -> Effective:
    """Raises `BadInput`, whose keys name an entry by its id and not by its place in a list.

    The addresses of each entry that differs from `before` are looked up and judged too.
    """
    try:
        effective = loader.load_with(layers.saved)
    except BadInput as error:
        raise BadInput([_by_id(layers, each) for each in error.problems]) from None
    settings, refused = effective.settings, list[Problem]()
    for section, name in _edited(before, layers):
        entry = settings.catalogs[name] if section is CATALOGS else settings.connections[name]
        for key, why in entry.refused_addresses().items():
            refused.append(Problem(why, SAVED, (section.key, name, key)))
    webhook = settings.webhook if layers.saved.secrets != before.saved.secrets else None
    if webhook and (refusal := webhook.refusal()):
        refused.append(Problem(refusal, SAVED, (EXPORT, "webhook_url")))
    if refused:
        raise BadInput(refused)
    return effective


def problems_of(loader: OrgLoader, layers: Layers) -> list[Problem]:
    try:
        loader.load()
    except BadInput as error:
        return [_by_id(layers, each) for each in error.problems]
    return []


def reseal_all(store: Store, actor: str) -> int:
    """Encrypt every saved credential with the first key. Returns how many there are."""
    orgs = orgs_with_settings(store)
    return sum(_reseal(store, Act(org, actor, "keys.rotate")) for org in orgs)


def _reseal(store: Store, act: Act) -> int:
    def anew(entry: SavedEntry) -> dict[str, str]:
        return _sealed({key: unseal(text) for key, text in entry.sealed.items()})

    while True:
        saved = Saved.from_document(*read_settings(store, act.org))
        count = sum(len(each.sealed) for s in SECTIONS for each in saved.of(s).values() if each)
        count += len(saved.secrets)
        try:
            renewed = _with_secrets(_resealed(saved, anew), lambda each: seal(unseal(each.sealed)))
        except BadInput as error:
            raise BadInput(f"org {act.org}: {error}") from None
        if not count or write_settings(store, saved.serial, renewed.document(), act):
            return count


def _sealed(secrets: dict[str, str]) -> dict[str, str]:
    return {key: seal(secret) for key, secret in secrets.items()}


def _resealed(saved: Saved, sealed: Callable[[SavedEntry], dict[str, str]]) -> Saved:
    for section in SECTIONS:
        entries = {
            name: each and replace(each, sealed=sealed(each), entered={})
            for name, each in saved.of(section).items()
        }
        saved = saved.having(section, entries)
    return saved


def _with_secrets(saved: Saved, sealed: Callable[[SavedSecret], str]) -> Saved:
    secrets = {key: SavedSecret(each.stamp, sealed(each)) for key, each in saved.secrets.items()}
    return replace(saved, export=saved.export | secrets)


def _not_excused(
    error: BadInput, loader: OrgLoader, before: Layers, after: Layers
) -> list[Problem]:
    """A fault that was already elsewhere does not count, or two faults could never be mended."""
    edited: list[KeyPath] = [(section.key, name) for section, name in _edited(before, after)]
    if after.saved.export and after.saved.export != before.saved.export:
        edited.append((EXPORT,))
    known = {(each.key, each.message) for each in problems_of(loader, before)}
    return [
        each
        for each in error.problems
        if (each.key, each.message) not in known
        or any(each.key[: len(part)] == part for part in edited)
    ]


def _edited(before: Layers, after: Layers) -> list[tuple[Section, str]]:
    return [
        (section, name)
        for section in SECTIONS
        for name in after.of(section).entries
        if after.of(section).saved(name) not in (None, before.of(section).saved(name))
    ]


def _by_id(layers: Layers, problem: Problem) -> Problem:
    return replace(problem, key=layers.by_id(problem.key))
