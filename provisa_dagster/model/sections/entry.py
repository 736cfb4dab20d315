"""Typed reads from one mapping of a document.

A read that fails records its problem and gives a stand-in, so that one pass finds every problem.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

from provisa_dagster.model.document import Document
from provisa_dagster.model.references import BadReference, References, UnsetReference
from provisa_dagster.model.sections.stray_keys import Keys
from provisa_dagster.problems import BadInput, KeyPath, Notice, Problem, nearest, spell_key

FLAGS = dict.fromkeys(("true", "yes", "on", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "n", "0"), False
)
_VAULT_REFERENCE = re.compile(r"\$\{(secret|user):[^}]*\}")
WHOLE_NUMBER = re.compile(r"([-+]?\d(?:_?\d){0,17})(?:\.0*)?")
_MAX_HINTS = 100


class Reading:
    """What one pass over a document has found."""

    def __init__(self, document: Document, org: str) -> None:
        self.document = document
        self.references = References(org)
        self.problems: list[Problem] = []
        self.warnings: list[Notice] = []
        self._keys: dict[str, Keys] = {}
        self._hints: dict[tuple[str, str], str] = {}

    def top(self) -> "Entry":
        return Entry(self, self.document.data, (), self.keys("model"))

    def keys(self, kind: str) -> Keys:
        if kind not in self._keys:
            self._keys[kind] = Keys(kind)
        return self._keys[kind]

    def fail(self, key: KeyPath, message: str) -> None:
        self.problems.append(self.document.problem(key, message))

    def warn(self, key: KeyPath, message: str, asset: str = "") -> None:
        where = self.document.locate(key)
        self.warnings.append(Notice(asset or spell_key(key), f"{message} ({where})"))

    def unknown(self, kind: str, name: str, known: Iterable[str]) -> str:
        """Finding the nearest name takes a pass over all of them, so only so many get a hint."""
        if (kind, name) not in self._hints and len(self._hints) < _MAX_HINTS:
            self._hints[kind, name] = nearest(name, known)
        hint = self._hints.get((kind, name)) or " Declare it, or correct the name."
        return f"Unknown {kind} '{name}'.{hint}"

    def finish(self) -> None:
        """Reports the keys that look mistyped, then raises `BadInput` if anything is wrong."""
        for keys in self._keys.values():
            keys.report(self.document.data, self.fail, self.warn)
        if self.problems:
            raise BadInput(sorted(dict.fromkeys(self.problems), key=_file_and_line))


def _file_and_line(problem: Problem) -> tuple[str, int]:
    return (problem.place.file, problem.place.line or 0) if problem.place else ("", 0)


class Entry:
    __slots__ = ("_asked", "data", "key", "reading")

    def __init__(self, reading: Reading, data: Mapping[str, Any], key: KeyPath, keys: Keys) -> None:
        self.reading = reading
        self.data = data
        self.key = key
        self._asked = keys.asked
        keys.note(data, key)

    def fail(self, name: str | KeyPath, message: str) -> None:
        self.reading.fail(self._below(name), message)

    def warn(self, name: str | KeyPath, message: str, asset: str = "") -> None:
        self.reading.warn(self._below(name), message, asset)

    def _below(self, name: str | KeyPath) -> KeyPath:
        return (*self.key, name) if isinstance(name, str) else (*self.key, *name)

    def raw(self, name: str) -> Any:
        self._asked.add(name)
        return self.data.get(name)

    def spelling(self, *names: str) -> str:
        """Which of a key's several spellings is written here; the first if none is."""
        written = [name for name in names if self.raw(name) is not None]
        for other in written[1:]:
            if self.data[other] != self.data[written[0]]:
                self.fail(other, f"It contradicts '{written[0]}'. Keep one of the two.")
        return (written or names)[0]

    def text(self, name: str) -> str | None:
        """The text with its references resolved; None if it is absent or empty."""
        self._asked.add(name)
        value = self.data.get(name)
        if value is None or (type(value) is str and "${" not in value and "\0" not in value):
            return value or None
        return self.resolved(name, value) or None

    def resolved(self, name: str | KeyPath, value: Any) -> str | None:
        """None means that it could not be read, and that this has been reported."""
        if value is None or isinstance(value, dict | list):
            self.fail(name, "Must be text. If it is, put it in quotes.")
            return None
        if "\0" in str(value):
            self.fail(name, "This holds a NUL character, which catalogs cannot store. Remove it.")
            return None
        try:
            return self.reading.references.resolve(str(value), secrets=False)
        except (UnsetReference, BadReference) as error:
            self.fail(name, str(error))
            return None

    def sql(self, name: str) -> str | None:
        """SQL is traced and never run or published, so a secret in it is not needed."""
        value = self.raw(name)
        if isinstance(value, str):
            return self.resolved(name, _VAULT_REFERENCE.sub("0", value)) or None
        return self.text(name)

    def required(self, name: str) -> str:
        """The text; empty if there is none, which has been reported."""
        problems = len(self.reading.problems)
        value = self.text(name)
        if value is None or value.isspace():
            if len(self.reading.problems) == problems:
                self.fail(name, "This is required. Give it a value.")
            return ""
        return value

    def choice(self, name: str, options: Collection[str], *, required: bool = False) -> str | None:
        value = self.required(name) if required else self.text(name)
        if value and value not in options:
            self.fail(name, f"Must be one of {', '.join(options)}.{nearest(value, options)}")
            return None
        return value or None

    def flag(self, name: str, default: bool = False) -> bool:
        value = self.text(name)
        if value is None:
            return default
        if value.strip().lower() not in FLAGS:
            self.fail(name, "Must be true or false.")
        return FLAGS.get(value.strip().lower(), default)

    def integer(self, name: str, least: int) -> int | None:
        value = self.text(name)
        if value is None:
            return None
        whole = WHOLE_NUMBER.fullmatch(value.strip())
        if whole and int(whole[1]) >= least:
            return int(whole[1])
        self.fail(name, f"Must be a whole number, {least} or more.")
        return None

    def items(self, name: str, *, required: bool = False) -> list[Any]:
        self._asked.add(name)
        value = self.data.get(name)
        if isinstance(value, list):
            return value
        if value is not None:
            self.fail(name, "Must be a list: write [a, b], or one '- ' item a line.")
        elif required:
            self.fail(name, "This list is required. Fill it in, or write [] if it is meant empty.")
        return []

    def names(self, name: str, *, required: bool = False) -> tuple[str, ...]:
        return tuple(value for _, value in self.indexed_names(name, required=required))

    def indexed_names(self, name: str, *, required: bool = False) -> Iterator[tuple[KeyPath, str]]:
        for index, item in enumerate(self.items(name, required=required)):
            value = self.resolved((name, index), item)
            if value is not None:
                yield (name, index), value

    def entries(self, name: str, kind: str, *, required: bool = False) -> Iterator["Entry"]:
        for index, item in enumerate(self.items(name, required=required)):
            if entry := self.child((name, index), item, kind):
                yield entry

    def child(self, name: KeyPath, value: Any, kind: str) -> "Entry | None":
        if isinstance(value, dict):
            return Entry(self.reading, value, self.key + name, self.reading.keys(kind))
        self.fail(name, f"Must be a mapping: the keys and values of one {kind}.")
        return None

    def section(self, name: str) -> "Entry":
        """The mapping under a key; an empty one if there is none."""
        value = self.raw(name)
        found = None if value is None else self.child((name,), value, name)
        return found or Entry(self.reading, {}, (*self.key, name), self.reading.keys(name))

    def known(self, name: str | KeyPath, value: str, kind: str, known: Collection[str]) -> bool:
        if value not in known:
            self.fail(name, self.reading.unknown(kind, value, known))
        return value in known

    def unique(self, name: str, value: str, kind: str, seen: dict[str, KeyPath]) -> bool:
        """Whether this is the first `value`. An empty one has been reported already."""
        first = seen.setdefault(value, self.key)
        if value and first is not self.key:
            where = self.reading.document.locate(first)
            self.fail(name, f"Duplicate {kind} '{value}': it is also at {where}. Rename one.")
        return bool(value) and first is self.key

    def identified(
        self, name: str, kind: str, by: str = "id", *, required: bool = False
    ) -> Iterator[tuple[str, "Entry"]]:
        """The entries of a list in which each has an id of its own."""
        seen: dict[str, KeyPath] = {}
        for entry in self.entries(name, kind, required=required):
            identity = entry.required(by)
            entry.unique(by, identity, kind, seen)
            yield identity, entry

    def free_form(self, name: KeyPath, value: Any, typed: Callable[[str], Any]) -> Any:
        """A value of any shape, with its references resolved and its scalars typed."""
        if isinstance(value, dict):
            return {key: self.free_form((*name, key), each, typed) for key, each in value.items()}
        if isinstance(value, list):
            return [self.free_form((*name, n), each, typed) for n, each in enumerate(value)]
        if not isinstance(value, str):
            return value
        return self.resolved(name, value) if "${" in value else typed(value)

    def not_blank(self, name: str) -> None:
        """For a key whose default publishes more: left blank, it may be a slip."""
        if name in self.data:
            problems = len(self.reading.problems)
            if self.text(name) is None and len(self.reading.problems) == problems:
                self.fail(name, "This is blank. Give it a value, or remove the key.")

    def warn_if_blank(self, name: str) -> None:
        if self.data.get(name, ()) is None:
            self.warn(
                name, "This list is blank, so it protects nothing. Write [] if that is meant."
            )
