"""An org's model together with the settings that are in force for it."""

import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from provisa_dagster.model.accepted import with_accepted
from provisa_dagster.model.document import Document, digest
from provisa_dagster.model.references import References
from provisa_dagster.model.types import Model
from provisa_dagster.orgs.confinement import Confinement
from provisa_dagster.orgs.decided import (
    decided_revision,
    decision_notices,
    decisions_of,
    with_locks,
)
from provisa_dagster.orgs.known import known_as_written, known_in
from provisa_dagster.orgs.model import source_of, with_members_of
from provisa_dagster.orgs.org import Org
from provisa_dagster.orgs.permission import why_not_export
from provisa_dagster.orgs.reading import Reader
from provisa_dagster.orgs.saved import Layers, Saved, read_saved
from provisa_dagster.orgs.target import Target
from provisa_dagster.orgs.terms import with_terms
from provisa_dagster.orgs.validation import (
    OrgSettings,
    validate_settings,
)
from provisa_dagster.problems import BadInput, KeyPath, Notice, OutOfReach, Problem, nearest
from provisa_dagster.sources.file.reader import read_document
from provisa_dagster.sources.file.shards import Read, read_bounded
from provisa_dagster.sources.open import open_source

SETTINGS_KEYS = ("catalogs", "metadata_export", "members", "connections")


@dataclass(frozen=True)
class Effective:
    model: Model
    """With what stewards accepted from catalogs laid over it."""
    settings: OrgSettings
    revision: str
    """Of the model, the settings and the stewards' decisions together."""
    refusal: str | None
    """Why the org may not export, if it may not."""
    hidden: tuple[Notice, ...] = ()
    """Each value of a file that something in the store hides, and each stored one left unused."""

    @property
    def org(self) -> str:
        return self.model.org

    def select(self, catalogs: Collection[str] | None, *, untargeted: bool = False) -> list[Target]:
        """The named targets, or all. With `untargeted`, catalogs that no target names count."""
        available = self.settings.catalogs if untargeted else self.settings.targets
        if untargeted and catalogs:
            available = available | self.settings.dormant
        for name in catalogs or ():
            if name in self.settings.catalogs and name not in available:
                raise BadInput(f"the catalog '{name}' has no target under `metadata_export`")
            if name not in available:
                hint = nearest(name, available) or f" It has: {', '.join(available) or 'none'}."
                raise BadInput(f"the org '{self.org}' has no catalog '{name}'.{hint}")
        return [target for name, target in available.items() if not catalogs or name in catalogs]

    def targets_or_refuse(self, catalogs: Collection[str] | None) -> list[Target]:
        if not self.settings.targets:
            raise BadInput(
                f"the org '{self.org}' has no targets: add `catalogs` and `metadata_export` "
                "to its model, or name a file that has them with --settings"
            )
        return self.select(catalogs)


class OrgLoader:
    """Loads one org as it is now, parsing again only what has changed. Thread-safe."""

    def __init__(self, org: Org, read: Read = read_bounded) -> None:
        self.org = org
        self._read = read
        self._source = source_of(org, read)
        self._settings_source = open_source(org.settings, read=read) if org.settings else None
        self._loaded: Effective | None = None
        self._serial = 0
        self._lock = threading.Lock()

    def load(self) -> Effective:
        """Raises `BadInput` with every problem of the model and the settings."""
        with self._lock:
            try:
                model = self._source.load()
            except BadInput as error:
                raise BadInput([*error.problems, *self._settings_problems(error)]) from None
            overlay, saved = self._settings_file(), read_saved(model.org)
            revision = _revision_of(model, overlay, saved)
            loaded = self._loaded
            if loaded is None or (loaded.revision, self._serial) != (revision, saved.serial):
                loaded = _effective(self.org, model, overlay, saved)
            self._loaded, self._serial = loaded, saved.serial
            return loaded

    def model(self) -> Model:
        """As written, with nothing laid over it. It loads even when the settings do not."""
        return self._source.load()

    def layers(self) -> Layers:
        """The settings as written and as saved, unchecked."""
        model = self.model()
        return Layers(overlaid(model.settings, self._settings_file()), read_saved(model.org))

    def load_with(self, saved: Saved) -> Effective:
        """As it would be if this were what is saved."""
        return _effective(self.org, self.model(), self._settings_file(), saved)

    def revision(self) -> str:
        """What `load().revision` would be. It is cheap, and works for an org that is broken."""
        settings = self._settings_source.revision() if self._settings_source else None
        saved = decided = None
        with suppress(BadInput):
            name = self.org.id or self.model().org
            saved, decided = read_saved(name).revision, decided_revision(name)
        return _revision(self._source.revision(), settings, saved, decided)

    def _settings_file(self) -> Document | None:
        if self.org.settings is None:
            return None
        return read_document(Path(self.org.settings), read=self._read)

    def _settings_problems(self, failure: BadInput) -> list[Problem]:
        """What else is wrong, so that mending a model does not uncover a second list."""
        with suppress(BadInput, OutOfReach):
            written = self._source.document()
            known = known_as_written(self.org.id or "default", written)
            try:
                settings = overlaid(written, self._settings_file())
                confinement = Confinement.of(with_terms(self.org, known.org), known.org)
                validate_settings(settings, known, References(known.org), confinement)
            except BadInput as error:
                return [problem for problem in error.problems if problem not in failure.problems]
        return []


def load_org(org: Org) -> Effective:
    return OrgLoader(org).load()


def _revision(model: str, *settings: str | None) -> str:
    parts = [each.encode() for each in (model, *settings) if each]
    return digest(parts) if len(parts) > 1 else model


def _revision_of(model: Model, overlay: Document | None, saved: Saved) -> str:
    settings = overlay.revision if overlay else None
    return _revision(model.revision, settings, saved.revision, decided_revision(model.org))


def _effective(org: Org, model: Model, overlay: Document | None, saved: Saved) -> Effective:
    revision = _revision_of(model, overlay, saved)
    layers = Layers(overlaid(model.settings, overlay), saved)
    org = with_terms(org, model.org)
    confinement = Confinement.of(org, model.org)
    references = References(model.org)
    problems: list[Problem] = []
    if overlay is not None:
        reader = Reader(overlay, references)
        reader.refuse_unknown((), overlay.data, SETTINGS_KEYS)
        problems += reader.problems
    try:
        model = with_members_of(model, overlay)
    except BadInput as error:
        problems += error.problems
    try:
        known = known_in(model, references, confinement)
        settings = validate_settings(layers.document(), known, references, confinement)
    except BadInput as error:
        raise BadInput([*problems, *error.problems]) from None
    if problems:
        raise BadInput(problems)
    if settings.export.public_url:
        model = replace(model, public_url=settings.export.public_url)
    refusal = why_not_export(org, settings)
    decisions = decisions_of(model.org)
    hidden = (*layers.notices(), *decision_notices(model, settings, decisions))
    model = with_accepted(model, decisions.values)
    return Effective(model, with_locks(settings, decisions), revision, refusal, hidden)


def overlaid(base: Document, overlay: Document | None) -> Document:
    if overlay is None:
        return base

    def holder(key: KeyPath) -> Document:
        return overlay if key and key[0] in overlay.data else base

    return Document(
        base.data | overlay.data,
        overlay.revision,
        lambda key: holder(key).locate(key),
        lambda key: holder(key).trusted(key),
    )
