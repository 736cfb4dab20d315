"""A file and all that it includes, read in order."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from provisa_dagster.model.document import digest
from provisa_dagster.model.references import BadReference, References, UnsetReference
from provisa_dagster.model.syntax.faults import MAX_BYTES, Unreadable
from provisa_dagster.model.syntax.text import Text
from provisa_dagster.problems import KeyPath, Place, Problem

Read = Callable[[Path], bytes]

INCLUDES = "includes"
MAX_INCLUDE_DEPTH = 32


def read_bounded(path: Path) -> bytes:
    """The file's bytes, but no more than it takes to see that it is too large."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


@dataclass(frozen=True, slots=True)
class File:
    name: str
    text: Text

    def place(self, key: KeyPath) -> Place:
        return Place(self.name, self.text.line(key))

    def problem(self, key: KeyPath, message: str) -> Problem:
        return Problem(message, self.place(key), key)


class Tree:
    """A file that is included twice is read once. With `skim`, only the revision is wanted."""

    def __init__(self, root: Path, read: Read, org: str | None, *, skim: bool = False) -> None:
        self.parsed: list[tuple[File, dict[str, Any]]] = []
        self.problems: list[Problem] = []
        self.whole = True
        """False when some of the model could not be read, so that the rest cannot be judged."""
        self._contents: dict[Path, bytes | None] = {}
        self._seen: set[str] = set()
        self._size = 0
        self._read = read
        self._skim = skim
        self._references = References(org or os.environ.get("ORG_ID") or "default")
        self._visit(root, (), lambda message: Problem(message, Place(os.path.normpath(root))))
        self.paths = tuple(self._contents)
        self.revision = digest(self._contents.values())

    def _visit(self, path: Path, above: tuple[str, ...], blame: Callable[[str], Problem]) -> None:
        name, identity = os.path.normpath(path), os.path.realpath(path)
        if identity in above:
            self.problems.append(blame(f"The includes form a cycle through {name}. Remove one."))
        elif len(above) > MAX_INCLUDE_DEPTH:
            self._fail(
                blame(f"Includes go more than {MAX_INCLUDE_DEPTH} deep, which is the limit.")
            )
        elif identity not in self._seen:
            self._seen.add(identity)
            content = self._content(path, blame)
            if content is not None and (not self._skim or _may_include(content)):
                file = File(name, Text(content, is_json=path.suffix.lower() == ".json"))
                self._follow(file, self._parse(file), path.parent, (*above, identity))

    def _content(self, path: Path, blame: Callable[[str], Problem]) -> bytes | None:
        self._contents[path] = None
        try:
            content = self._contents[path] = self._read(path)
        except OSError as error:
            cause = error.strerror or "No such file"
            self._fail(blame(f"Cannot read {os.path.normpath(path)}: {cause}. Check the path."))
            return None
        self._size += len(content)
        if self._size > MAX_BYTES:
            self._fail(blame(f"The files hold over {MAX_BYTES // 2**20} MB, which is the limit."))
            return None
        return content

    def _parse(self, file: File) -> dict[str, Any]:
        try:
            data = file.text.parse()
        except Unreadable as error:
            file.text.faults.append(error.fault)
            self.whole = False
            return {}
        finally:
            self.problems += [
                Problem(f.message, Place(file.name, f.line)) for f in file.text.faults
            ]
        if isinstance(data, dict):
            self.parsed.append((file, data))
            return data
        cause = "The file is empty" if data is None else "The file's top level is not a mapping"
        self._fail(Problem(f"{cause}. It needs keys such as 'tables:'.", Place(file.name, 1)))
        return {}

    def _follow(
        self, file: File, data: dict[str, Any], folder: Path, above: tuple[str, ...]
    ) -> None:
        includes = data.pop(INCLUDES, [])
        if not isinstance(includes, list):
            self._fail(file.problem((INCLUDES,), "Must be a list of paths, or [] for none."))
            return
        for index, written in enumerate(includes):
            blame = partial(file.problem, (INCLUDES, index))
            if not isinstance(written, str) or not written or "\0" in written:
                self._fail(blame("Must be the path of a file."))
                continue
            try:
                path = folder / self._references.resolve(written, secrets=False)
            except (UnsetReference, BadReference) as error:
                self._fail(blame(str(error)))
            else:
                self._visit(path, above, blame)

    def _fail(self, problem: Problem) -> None:
        self.problems.append(problem)
        self.whole = False


def _may_include(content: bytes) -> bool:
    return INCLUDES.encode() in content.replace(b"\0", b"")  # UTF-16 pads ASCII with zeros
