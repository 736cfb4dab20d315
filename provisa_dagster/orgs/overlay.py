"""How what was saved for catalogs, or for connections, lies over the entries of a file."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Literal

from provisa_dagster.model.document import Document, digest
from provisa_dagster.orgs.fields import credential_keys, steers
from provisa_dagster.orgs.sections import Section
from provisa_dagster.problems import BadInput, KeyPath, Notice, spell_key

HIDES = "saved through the API, it hides a different value in {place}; reset it to use that"

Entry = dict[str, Any]


@dataclass(frozen=True)
class SavedEntry:
    provider: str
    """Or a connection's kind."""
    over_file: bool
    """What it leaves out comes from the file's entry of the same id."""
    values: Entry = field(default_factory=dict)
    """As written, and no credential. None takes away the file's."""
    sealed: dict[str, str] = field(default_factory=dict)
    sealed_for: str = ""
    """The `address_of` the entry when its credentials were entered."""
    stamp: str = ""
    """Changes when a credential does, and not when it is encrypted anew."""
    entered: dict[str, str] = field(default_factory=dict, repr=False)
    """Credentials that are not sealed yet. They are never stored."""

    @property
    def own(self) -> Entry:
        return self.values | self.sealed | self.entered


SavedEntries = Mapping[str, SavedEntry | None]
"""By id. None removes the file's."""


class Overlay:
    """The entries of one section that are in force, with the origin of each value."""

    def __init__(self, section: Section, files: Document, saved: SavedEntries) -> None:
        self.section = section
        self._files = files
        self.in_file = {str(each.get("id")): each for each in mappings(files.data.get(section.key))}
        self._saved = {name: each for name, each in saved.items() if self._applies(name, each)}

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """By id. A saved credential is a function that gives it."""
        merged = dict(self.in_file)
        for name, saved in self._saved.items():
            if saved is None:
                del merged[name]
            else:
                merged[name] = self._merged(name, saved)
        return merged

    def saved(self, name: str) -> SavedEntry | None:
        return self._saved.get(name)

    def removed(self) -> list[str]:
        return [name for name, saved in self._saved.items() if saved is None]

    def origin(self, name: str) -> Literal["file", "saved", "both"]:
        if name not in self.in_file:
            return "saved"
        return "both" if self.saved(name) else "file"

    def listed(self) -> list[Any]:
        return [entry for _, entry in self._indexed]

    def hides(self, name: str) -> list[str]:
        """The keys whose value in the file is not in force."""
        saved, in_file = self.saved(name), self.in_file.get(name)
        if saved is None or in_file is None:
            return []
        own = saved.own if saved.over_file else dict.fromkeys(in_file) | self.entries[name]
        return hidden_keys(in_file, own)

    def notices(self) -> Iterator[Notice]:
        section = self.section.key
        for name in self._saved:
            for key in self.hides(name):
                place = self._files.locate((*self._file_key(name), key))
                yield Notice(spell_key((section, name, key)), HIDES.format(place=place))
        for name in self.removed():
            place = self._files.locate(self._file_key(name))
            yield Notice(f"{section}.{name}", f"removed through the API, though {place} has it")

    def id_at(self, index: int) -> str | None:
        entry = self._indexed[index][1]
        return str(entry.get("id")) if isinstance(entry, dict) else None

    def key_in_file(self, index: int, *rest: str | int) -> KeyPath | None:
        """Where the file has this key of `listed()`; None if it was saved."""
        file_index, name = self._indexed[index][0], self.id_at(index)
        saved = None if name is None else self.saved(name)
        if file_index is None or (saved and (not saved.over_file or saved.own.keys() & rest[:1])):
            return None
        return (self.section.key, file_index, *rest)

    def secret_keys(self, entry: Entry) -> list[str]:
        return credential_keys(self.section.type_of(entry.get(self.section.selector)))

    def address_of(self, entry: Entry) -> str:
        """Equal for two entries that send their credentials to the same place."""
        secret = self.secret_keys(entry)
        steering = {k: str(v) for k, v in entry.items() if v and steers(k) and k not in secret}
        return fingerprint([entry.get(self.section.selector), steering])

    def _applies(self, name: str, saved: SavedEntry | None) -> bool:
        """Changes to a file's entry lapse with it."""
        in_file = self.in_file.get(name)
        if saved is None:
            return in_file is not None
        return not saved.over_file or (in_file or {}).get(self.section.selector) == saved.provider

    @cached_property
    def _indexed(self) -> list[tuple[int | None, Any]]:
        """Each with its index in the file. A faulty entry of the file stays, to be reported."""
        listed = self._files.data.get(self.section.key) or []
        entries: list[tuple[int | None, Any]] = []
        for index, entry in enumerate(listed if isinstance(listed, list) else [None]):
            name = str(entry.get("id")) if isinstance(entry, dict) else None
            if name not in self._saved:
                entries.append((index, entry))
            elif name in self.entries:
                entries.append((index, self.entries[name]))
        added = (entry for name, entry in self.entries.items() if name not in self.in_file)
        return entries + [(None, entry) for entry in added]

    def _merged(self, name: str, saved: SavedEntry) -> Entry:
        base = self.in_file[name] if saved.over_file else {}
        entry = present(base | saved.values | {"id": name, self.section.selector: saved.provider})
        address = self.address_of(entry)
        if address != self.address_of(base) or any(map(steers, saved.sealed | saved.entered)):
            entry |= dict.fromkeys(entry.keys() & self.secret_keys(entry), self._refusing)
        opened: dict[str, Callable[[], str]] = {
            key: partial(unsealed, sealed) if address == saved.sealed_for else self._refusing
            for key, sealed in saved.sealed.items()
        }
        return entry | opened | saved.entered

    def _file_key(self, name: str) -> KeyPath:
        return self.section.key, self._files.data[self.section.key].index(self.in_file[name])

    def _refusing(self) -> str:
        noun = self.section.noun
        raise BadInput(f"the {noun}'s address has changed since this was saved; enter it again")


def fingerprint(data: object) -> str:
    return digest([json.dumps(data, sort_keys=True, default=str).encode()])


def same(one: object, other: object) -> bool:
    """A file's scalars are text, and the API's are JSON."""
    return _as_text(one) == _as_text(other)


def mappings(listed: object) -> list[Entry]:
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def hidden_keys(in_file: Entry, saved: Entry) -> list[str]:
    return [key for key in saved if key in present(in_file) and not same(saved[key], in_file[key])]


def present(entry: Entry) -> Entry:
    return {key: value for key, value in entry.items() if value is not None and value != ""}


def _as_text(value: object) -> object:
    if isinstance(value, dict):
        return {key: _as_text(each) for key, each in present(value).items()}
    if isinstance(value, list):
        return list(map(_as_text, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).lower() if isinstance(value, bool) else str("" if value is None else value)


def unsealed(sealed: str) -> str:
    from provisa_dagster.store.sealing import unseal  # only a command that connects needs it

    return unseal(sealed)
