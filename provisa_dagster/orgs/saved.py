"""What was saved through the API, and how it lies over the settings in files."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from provisa_dagster.model.document import Document
from provisa_dagster.orgs.legacy import modernized
from provisa_dagster.orgs.overlay import (
    HIDES,
    Entry,
    Overlay,
    SavedEntries,
    SavedEntry,
    fingerprint,
    hidden_keys,
    mappings,
    present,
    same,
    unsealed,
)
from provisa_dagster.orgs.sections import CATALOGS, SECTIONS, Section
from provisa_dagster.problems import KeyPath, Notice, Place, spell_key
from provisa_dagster.store.location import store_exists

EXPORT = "metadata_export"
SAVED = Place("the saved settings")


@dataclass(frozen=True, slots=True)
class SavedSecret:
    """The value in `Saved.export` of a key that is a credential."""

    stamp: str
    """Changes when the secret does, and not when it is encrypted anew."""
    sealed: str = ""
    entered: str = field(default="", repr=False)
    """Until it is sealed. It is never stored."""

    def opened(self) -> str | Callable[[], str]:
        return self.entered or partial(unsealed, self.sealed)


@dataclass(frozen=True)
class Saved:
    catalogs: SavedEntries = field(default_factory=dict)
    export: Entry = field(default_factory=dict)
    serial: int = 0
    connections: SavedEntries = field(default_factory=dict)

    @classmethod
    def from_document(cls, serial: int, document: Mapping[str, Any]) -> "Saved":
        def parsed(key: str) -> SavedEntries:
            return {name: e and SavedEntry(**e) for name, e in document.get(key, {}).items()}

        secrets = {key: SavedSecret(**each) for key, each in document.get("secrets", {}).items()}
        export = document.get("export", {}) | secrets
        return cls(parsed("catalogs"), export, serial, parsed("connections"))

    @property
    def secrets(self) -> dict[str, SavedSecret]:
        return {key: each for key, each in self.export.items() if isinstance(each, SavedSecret)}

    def of(self, section: Section) -> SavedEntries:
        return self.catalogs if section is CATALOGS else self.connections

    def having(self, section: Section, entries: SavedEntries) -> "Saved":
        if section is CATALOGS:
            return replace(self, catalogs=entries)
        return replace(self, connections=entries)

    def document(self, *without: str) -> dict[str, Any]:
        def stored(entry: SavedEntry | SavedSecret) -> Entry:
            return {k: v for k, v in asdict(entry).items() if k not in ("entered", *without)}

        secrets = {key: stored(each) for key, each in self.secrets.items()}
        export = {key: value for key, value in self.export.items() if key not in secrets}
        return {"export": export, "secrets": secrets} | {
            section.key: {name: each and stored(each) for name, each in self.of(section).items()}
            for section in SECTIONS
        }

    @property
    def revision(self) -> str | None:
        anything = self.catalogs or self.connections or self.export
        return fingerprint(self.document("sealed")) if anything else None


def read_saved(org: str) -> Saved:
    """It creates no store."""
    if not store_exists():
        return Saved()
    from provisa_dagster.store.settings import glancing_store, read_settings  # SQLAlchemy is slow

    return Saved.from_document(*read_settings(glancing_store(), org))


class Layers:
    """The settings in force, with the origin of each value."""

    def __init__(self, files: Document, saved: Saved) -> None:
        self.files = modernized(files)
        self.saved = saved
        export = self.files.data.get(EXPORT)
        self.file_export: Entry = export if isinstance(export, dict) else {}
        self._overlays = {each.key: Overlay(each, self.files, saved.of(each)) for each in SECTIONS}

    def of(self, section: Section) -> Overlay:
        return self._overlays[section.key]

    @property
    def catalogs(self) -> dict[str, Entry]:
        return self.of(CATALOGS).entries

    @property
    def export(self) -> Entry:
        opened = {key: each.opened() for key, each in self.saved.secrets.items()}
        return present(self.file_export | self.saved.export | opened)

    def document(self) -> Document:
        if self.saved.revision is None:
            return self.files
        data = self.files.data | {key: each.listed() for key, each in self._overlays.items()}
        if self.saved.export:
            data[EXPORT] = self.export
        return Document(data, self.files.revision, self._locate, self._trusted)

    def export_hides(self) -> list[str]:
        """The keys whose value in a file is not in force."""
        return hidden_keys(self.file_export, self.saved.export)

    def notices(self) -> Iterator[Notice]:
        for key in ((EXPORT, name) for name in self.export_hides()):
            yield Notice(spell_key(key), HIDES.format(place=self.files.locate(key)))
        for overlay in self._overlays.values():
            yield from overlay.notices()

    def by_id(self, key: KeyPath) -> KeyPath:
        """A key of `document()`, with an entry's id in place of its index."""
        match key:
            case (str(section), int(index), *rest) if section in self._overlays:
                name = self._overlays[section].id_at(index)
                return key if name is None else (section, name, *rest)
        return key

    def _in_file(self, key: KeyPath) -> KeyPath | None:
        """Where the files have this key of `document()`; None if it was saved."""
        match key:
            case (str(section), int(index), *rest) if section in self._overlays:
                return self._overlays[section].key_in_file(index, *rest)
            case (str(section), "targets", int(index), str(name), *rest) if (
                "targets" in self.saved.export
            ):
                target = self.export["targets"][index]
                for file_index, written in enumerate(mappings(self.file_export.get("targets"))):
                    if all(same(written.get(k), target.get(k)) for k in ("catalog", name)):
                        return (section, "targets", file_index, name, *rest)
                return None
            case (_, name, *_) if name in self.saved.export:
                return None
        return key

    def _locate(self, key: KeyPath) -> Place:
        in_file = self._in_file(key)
        return SAVED if in_file is None else self.files.locate(in_file)

    def _trusted(self, key: KeyPath) -> bool:
        in_file = self._in_file(key)
        return in_file is not None and self.files.trusted(in_file)
