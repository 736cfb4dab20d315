"""The files that a MODEL stands for: one file, a folder, or several of either in order."""

import errno
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from provisa_dagster.model.syntax.faults import MAX_BYTES

Read = Callable[[Path], bytes]
"""Gives a file's bytes. Raises `IsAFolder` for a folder, or else another `OSError`."""

TEXTS = (".yaml", ".yml", ".json")
# The last three cannot be read, and are told so: skipping one would drop its tables and rules.
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")

_IGNORED = (".", "~$", "__MACOSX")
_JSON_SCHEMA = ".schema.json"
_PUBLISHED = b"Published by provisa-dagster for org "
_WHERE_THE_MARK_IS = 64


class IsAFolder(IsADirectoryError):
    def __init__(self, files: Iterable[str], folders: Iterable[str]) -> None:
        super().__init__(errno.EISDIR, os.strerror(errno.EISDIR))
        self.files, self.folders = set(files), set(folders)


@dataclass(frozen=True, slots=True)
class Shard:
    path: Path
    content: bytes | OSError
    home: Path
    """The folder that was named, or else that of the file that was."""
    is_found: bool = False
    """It was found in a folder, and not named."""


def read_bounded(path: Path) -> bytes:
    """The file's bytes, but no more than it takes to see that it is too large."""
    if path.is_dir():
        with os.scandir(path) as found:
            entries = list(found)
        folders = {each.name for each in entries if each.is_dir()}
        files = {each.name for each in entries if each.is_file() or each.is_symlink()}
        raise IsAFolder(files - folders, folders)
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def paths_of(location: str) -> list[Path]:
    """A list is joined as `$PATH` is. A path that exists is never split."""
    parts = [part for part in location.split(os.pathsep) if part]
    if not parts or os.pathsep not in location or os.path.lexists(location):
        return [Path(location)]
    return [Path(part).expanduser() for part in parts]


def find_shards(paths: Iterable[Path], read: Read) -> list[Shard]:
    """In the order in which they are read. It stops once they are too large to be a model."""
    shards, size = [], 0
    for shard in (each for path in paths for each in _named(path, read)):
        shards.append(shard)
        size += len(shard.content) if isinstance(shard.content, bytes) else 0
        if size > MAX_BYTES:
            break
    return shards


def attempt(read: Read, path: Path) -> bytes | OSError:
    try:
        return read(path)
    except OSError as error:
        return error


def _named(path: Path, read: Read) -> Iterator[Shard]:
    content = attempt(read, path)
    if not isinstance(content, IsAFolder):
        yield Shard(path, content, path.parent)
        return
    found = False
    for each, its_content in _below(path, content, read, {os.path.realpath(path)}):
        found = True
        yield Shard(each, its_content, path, is_found=True)
    if not found:
        yield Shard(path, OSError(errno.ENOENT, "It holds no YAML, JSON or Excel file"), path)


def _below(
    path: Path, folder: IsAFolder, read: Read, seen: set[str]
) -> Iterator[tuple[Path, bytes | OSError]]:
    for name in sorted(folder.files | folder.folders):
        wanted = name in folder.folders or name.lower().endswith(TEXTS + WORKBOOKS)
        if name.startswith(_IGNORED) or name.endswith(_JSON_SCHEMA) or not wanted:
            continue
        content = attempt(read, path / name)
        if not isinstance(content, IsAFolder):
            # What a `files` catalog has published into the folder is no part of the model.
            if isinstance(content, OSError) or _PUBLISHED not in content[:_WHERE_THE_MARK_IS]:
                yield path / name, content
        elif (real := os.path.realpath(path / name)) not in seen:
            seen.add(real)
            yield from _below(path / name, content, read, seen)
