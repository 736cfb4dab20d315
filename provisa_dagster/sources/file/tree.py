"""A model's files, with all that they include and the SQL files that they name, read in order."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from provisa_dagster.model.references import BadReference, References, UnsetReference
from provisa_dagster.model.shape.model import MODEL
from provisa_dagster.model.syntax.faults import MAX_BYTES
from provisa_dagster.problems import KeyPath, Place, Problem
from provisa_dagster.sources.file.formats import File, may_name_files, parse_file
from provisa_dagster.sources.file.revision import Revision
from provisa_dagster.sources.file.shards import Read, Shard, attempt, find_shards
from provisa_dagster.sources.file.sql_files import (
    SQL_BASE,
    SQL_FILE,
    read_sql_file,
    sql_text,
    views_in_files,
)

Blame = Callable[[str], Problem]

INCLUDES = "includes"
MAX_INCLUDE_DEPTH = 32

_KEYS_OF_AN_ENTRY = frozenset({"id", "name", "source_id", "table", "columns", "role_id", "tag_id"})


class Tree:
    """A file that is met twice is read once. With `skim`, only the revision is wanted."""

    def __init__(
        self, paths: Sequence[Path], read: Read, org: str | None, *, skim: bool = False
    ) -> None:
        self.parsed: list[tuple[File, dict[str, Any]]] = []
        self.problems: list[Problem] = []
        self.whole = True
        """False when some of the model could not be read, so that the rest cannot be judged."""
        self._seen: set[str] = set()
        self._homes: list[Path] = []
        self._sql_bases: list[Path] = []
        self._size = 0
        self._read = read
        self._skim = skim
        self._references = References(org or os.environ.get("ORG_ID") or "default")
        shards = find_shards(paths, read)
        self.revision = Revision(paths, read, shards)
        for shard in shards:
            place = Place(os.path.normpath(shard.path))
            self._visit(shard, (), partial(Problem, place=place))
        for (file, data), home in zip(self.parsed, self._homes, strict=True):
            self._inline_sql(file, data, self._sql_bases or [home])

    def _visit(self, shard: Shard, above: tuple[str, ...], blame: Blame) -> None:
        name, identity = os.path.normpath(shard.path), os.path.realpath(shard.path)
        if identity in above:
            self.problems.append(blame(f"The includes form a cycle through {name}. Remove one."))
        elif len(above) > MAX_INCLUDE_DEPTH:
            self._fail(
                blame(f"Includes go more than {MAX_INCLUDE_DEPTH} deep, which is the limit.")
            )
        elif identity not in self._seen:
            self._seen.add(identity)
            content = self._accepted(name, shard.content, blame)
            if content is not None and (not self._skim or may_name_files(shard.path, content)):
                self._follow(parse_file(shard.path, content), shard, (*above, identity))

    def _accepted(self, name: str, content: bytes | OSError, blame: Blame) -> bytes | None:
        if isinstance(content, OSError):
            cause = content.strerror or "No such file"
            self._fail(blame(f"Cannot read {name}: {cause}. Check the path."))
            return None
        self._size += len(content)
        if self._size > MAX_BYTES:
            self._fail(blame(f"The files hold over {MAX_BYTES // 2**20} MB, which is the limit."))
            return None
        return content

    def _follow(self, file: File, shard: Shard, above: tuple[str, ...]) -> None:
        self.problems += file.problems
        if (data := file.data) is None:
            self.whole = False
            return
        if (
            shard.is_found
            and data.keys().isdisjoint(MODEL.within)
            and _KEYS_OF_AN_ENTRY & set(data)
        ):
            message = "This is an entry with no section around it. Put it in a list under a key"
            self._fail(file.problem((), f"{message} such as 'tables:', or move the file away."))
        data.pop("$schema", None)  # for editors
        self.parsed.append((file, data))
        self._homes.append(shard.home)
        folder = shard.path.parent
        bases = data.pop(SQL_BASE, None)
        if bases is not None:
            listed = bases if isinstance(bases, list) else [bases]
            self._sql_bases += (folder / each for _, each in self._paths(file, SQL_BASE, listed))
        includes = data.pop(INCLUDES, [])
        if not isinstance(includes, list):
            self._fail(file.problem((INCLUDES,), "Must be a list of paths, or [] for none."))
            return
        for key, name in self._paths(file, INCLUDES, includes):
            content = self.revision.add(partial(attempt, self._read, folder / name))
            included = Shard(folder / name, content, shard.home)
            self._visit(included, above, partial(file.problem, key))

    def _paths(self, file: File, name: str, listed: list[Any]) -> Iterator[tuple[KeyPath, str]]:
        for index, written in enumerate(listed):
            if path := self._path(written, partial(file.problem, (name, index))):
                yield (name, index), path

    def _path(self, written: object, blame: Blame) -> str | None:
        if isinstance(written, str) and "\0" not in written:
            try:
                if path := self._references.resolve(written, secrets=False):
                    return path
            except (UnsetReference, BadReference) as error:
                self._fail(blame(str(error)))
                return None
        self._fail(blame("Must be the path of a file."))
        return None

    def _inline_sql(self, file: File, data: dict[str, Any], bases: list[Path]) -> None:
        read = partial(read_sql_file, bases, self._read)
        for key, view, inline in views_in_files(data):
            blame = partial(file.problem, key)
            if view.get(inline) is not None:
                self._fail(blame(f"A view has {inline} or {SQL_FILE}. Remove one."))
            elif name := self._path(view.pop(SQL_FILE), blame):
                found = self.revision.add(partial(attempt, read, Path(name)))
                if (content := self._accepted(name, found, blame)) is not None:
                    try:
                        view[inline] = sql_text(content)
                    except ValueError as error:
                        self._fail(blame(str(error)))

    def _fail(self, problem: Problem) -> None:
        self.problems.append(problem)
        self.whole = False
