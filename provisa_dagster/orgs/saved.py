"""What was saved through the API, and how it lies over the settings in files."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property, partial
from typing import Any

from provisa_dagster.model.document import Document, digest
from provisa_dagster.orgs.fields import credential_keys, settings_of, steers
from provisa_dagster.orgs.legacy import modernized
from provisa_dagster.problems import BadInput, KeyPath, Notice, Place, spell_key
from provisa_dagster.store.location import store_exists

EXPORT = "metadata_export"
SAVED = Place("the saved settings")
_HIDES = "saved through the API, it hides a different value in {place}; reset it to use that"
_MOVED = "the catalog's address has changed since this was saved; enter it again"

Entry = dict[str, Any]


@dataclass(frozen=True)
class SavedCatalog:
    provider: str
    over_file: bool
    """What it leaves out comes from the file's catalog of the same id."""
    values: Entry = field(default_factory=dict)
    """As written, and no credential. None takes away the file's."""
    sealed: dict[str, str] = field(default_factory=dict)
    sealed_for: str = ""
    """The `address_of` the catalog when its credentials were entered."""
    stamp: str = ""
    """Changes when a credential does, and not when it is encrypted anew."""
    entered: dict[str, str] = field(default_factory=dict, repr=False)
    """Credentials that are not sealed yet. They are never stored."""


@dataclass(frozen=True)
class Saved:
    catalogs: Mapping[str, SavedCatalog | None] = field(default_factory=dict)
    """None removes the file's."""
    export: Entry = field(default_factory=dict)
    serial: int = 0

    @classmethod
    def from_document(cls, serial: int, document: Mapping[str, Any]) -> "Saved":
        catalogs = document.get("catalogs", {})
        parsed = {name: each and SavedCatalog(**each) for name, each in catalogs.items()}
        return cls(parsed, document.get("export", {}), serial)

    def document(self, *without: str) -> dict[str, Any]:
        def stored(catalog: SavedCatalog) -> Entry:
            return {k: v for k, v in asdict(catalog).items() if k not in ("entered", *without)}

        catalogs = {name: each and stored(each) for name, each in self.catalogs.items()}
        return {"catalogs": catalogs, "export": self.export}

    @property
    def revision(self) -> str | None:
        return fingerprint(self.document("sealed")) if self.catalogs or self.export else None


def read_saved(org: str) -> Saved:
    """It creates no store."""
    if not store_exists():
        return Saved()
    from provisa_dagster.store.settings import glancing_store, read_settings  # SQLAlchemy is slow

    return Saved.from_document(*read_settings(glancing_store(), org))


def fingerprint(data: object) -> str:
    return digest([json.dumps(data, sort_keys=True, default=str).encode()])


def address_of(entry: Mapping[str, Any]) -> str:
    """Equal for two entries that send their credentials to the same place."""
    secret = credential_keys(settings_of(entry.get("provider"))[0])
    steering = {k: str(v) for k, v in entry.items() if v and steers(k) and k not in secret}
    return fingerprint([entry.get("provider"), steering])


def same(one: object, other: object) -> bool:
    """A file's scalars are text, and the API's are JSON."""
    return _as_text(one) == _as_text(other)


class Layers:
    """The settings in force, with the origin of each value."""

    def __init__(self, files: Document, saved: Saved) -> None:
        self.files = modernized(files)
        self.saved = saved
        export = self.files.data.get(EXPORT)
        self.file_export: Entry = export if isinstance(export, dict) else {}
        self.file_catalogs = {str(each.get("id")): each for each in self._listed("catalogs")}

    @cached_property
    def catalogs(self) -> dict[str, Entry]:
        """By id. A saved credential is a function that gives it."""
        merged = dict(self.file_catalogs)
        for name, saved in self._applying.items():
            if saved is None:
                del merged[name]
            else:
                merged[name] = self._merged(name, saved)
        return merged

    @property
    def export(self) -> Entry:
        return _present(self.file_export | self.saved.export)

    def saved_catalog(self, name: str) -> SavedCatalog | None:
        return self._applying.get(name)

    def removed(self) -> list[str]:
        return [name for name, saved in self._applying.items() if saved is None]

    def document(self) -> Document:
        if self.saved.revision is None:
            return self.files
        data = self.files.data | {"catalogs": [each for _, each in self._entries]}
        if self.saved.export:
            data[EXPORT] = self.export
        return Document(data, self.files.revision, self._locate, self._trusted)

    def hidden(self) -> dict[str | None, list[str]]:
        """The keys whose value in a file is not in force, by catalog id, or None for the export."""
        hidden: dict[str | None, list[str]] = {None: _hides(self.file_export, self.saved.export)}
        for name, saved in self._applying.items():
            if saved and name in self.file_catalogs:
                own = saved.values | saved.sealed | saved.entered
                changed = _hides(self.file_catalogs[name], own)
                hidden[name] = changed if saved.over_file else _hides_all(self, name)
        return {name: keys for name, keys in hidden.items() if keys}

    def notices(self) -> Iterator[Notice]:
        for name, keys in self.hidden().items():
            at = (EXPORT,) if name is None else ("catalogs", self._file_index(name))
            for key in keys:
                asset = spell_key((EXPORT, key) if name is None else ("catalogs", name, key))
                yield Notice(asset, _HIDES.format(place=self.files.locate((*at, key))))
        for name in self.removed():
            place = self.files.locate(("catalogs", self._file_index(name)))
            yield Notice(f"catalogs.{name}", f"removed through the API, though {place} has it")

    def subject_of(self, key: KeyPath) -> str | None:
        """The id of the catalog that a key of `document()` is in."""
        listed = self.document().data.get("catalogs")
        if len(key) > 1 and key[0] == "catalogs" and isinstance(key[1], int):
            entry = listed[key[1]] if isinstance(listed, list) else None
            return str(entry.get("id")) if isinstance(entry, dict) else None
        return None

    @cached_property
    def _applying(self) -> dict[str, SavedCatalog | None]:
        """Changes to a file's catalog lapse with it."""

        def applies(name: str, saved: SavedCatalog | None) -> bool:
            in_file = self.file_catalogs.get(name)
            if saved is None:
                return in_file is not None
            return not saved.over_file or (in_file or {}).get("provider") == saved.provider

        return {name: each for name, each in self.saved.catalogs.items() if applies(name, each)}

    @cached_property
    def _entries(self) -> list[tuple[int | None, Any]]:
        """Each with its index in the file. A faulty entry of the file stays, to be reported."""
        listed = self.files.data.get("catalogs") or []
        entries: list[tuple[int | None, Any]] = []
        for index, entry in enumerate(listed if isinstance(listed, list) else [None]):
            name = str(entry.get("id")) if isinstance(entry, dict) else None
            if name not in self._applying:
                entries.append((index, entry))
            elif name in self.catalogs:
                entries.append((index, self.catalogs[name]))
        added = (entry for name, entry in self.catalogs.items() if name not in self.file_catalogs)
        return entries + [(None, entry) for entry in added]

    def _merged(self, name: str, saved: SavedCatalog) -> Entry:
        base = self.file_catalogs[name] if saved.over_file else {}
        entry = _present(base | saved.values | {"id": name, "provider": saved.provider})
        address, own = address_of(entry), saved.sealed | saved.entered
        if address != address_of(base) or any(map(steers, own)):
            inherited = entry.keys() & credential_keys(settings_of(saved.provider)[0])
            entry |= dict.fromkeys(inherited, _refusing)
        opened: dict[str, Callable[[], str]] = {
            key: partial(_unsealed, sealed) if address == saved.sealed_for else _refusing
            for key, sealed in saved.sealed.items()
        }
        return entry | opened | saved.entered

    def _in_file(self, key: KeyPath) -> KeyPath | None:
        """Where the files have this key of `document()`; None if it was saved."""
        match key:
            case ("catalogs", int(index), *rest):
                file_index, entry = self._entries[index]
                saved = (
                    self._applying.get(str(entry.get("id"))) if isinstance(entry, dict) else None
                )
                own = saved.values | saved.sealed | saved.entered if saved else {}
                if file_index is None or (saved and not saved.over_file) or own.keys() & rest[:1]:
                    return None
                return ("catalogs", file_index, *rest)
            case (str(section), "targets", int(index), name, *rest) if (
                "targets" in self.saved.export
            ):
                target = self.export["targets"][index]
                for file_index, written in enumerate(self._listed("targets")):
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

    def _listed(self, key: str) -> list[Any]:
        listed = (self.files.data if key == "catalogs" else self.file_export).get(key)
        return (
            [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
        )

    def _file_index(self, name: str) -> int:
        index: int = self.files.data["catalogs"].index(self.file_catalogs[name])
        return index


def _hides(in_file: Entry, saved: Entry) -> list[str]:
    return [key for key in saved if key in _present(in_file) and not same(saved[key], in_file[key])]


def _hides_all(layers: Layers, name: str) -> list[str]:
    in_file = layers.file_catalogs[name]
    return _hides(in_file, dict.fromkeys(in_file) | layers.catalogs[name])


def _present(entry: Entry) -> Entry:
    return {key: value for key, value in entry.items() if value is not None and value != ""}


def _as_text(value: object) -> object:
    if isinstance(value, dict):
        return {key: _as_text(each) for key, each in _present(value).items()}
    if isinstance(value, list):
        return list(map(_as_text, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).lower() if isinstance(value, bool) else str("" if value is None else value)


def _unsealed(sealed: str) -> str:
    from provisa_dagster.store.sealing import unseal  # only a command that connects needs it

    return unseal(sealed)


def _refusing() -> str:
    raise BadInput(_MOVED)
