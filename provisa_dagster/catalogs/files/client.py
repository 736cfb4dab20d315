"""Writes, finds and removes our files in one folder, and touches nothing outside it."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from provisa_dagster.catalogs.files import layout
from provisa_dagster.catalogs.files.content import file_content, marked_key
from provisa_dagster.catalogs.protocol import (
    Binding,
    Bindings,
    Health,
    Item,
    Outcome,
    Reach,
    Status,
)
from provisa_dagster.transport.failures import Refused, Unavailable


@dataclass(frozen=True)
class FolderClient:
    folder: Path
    org: str
    adopt: bool

    def check(self) -> Health:
        nearest = next(
            path for path in (self.folder, *self.folder.parents) if os.path.lexists(path)
        )
        if nearest.is_symlink():
            cause = "is a symbolic link, which is never followed"
        elif not nearest.is_dir():
            cause = "is a file, not a folder"
        elif not os.access(nearest, os.W_OK | os.X_OK):
            cause = "is not writable by this user"
        else:
            return Health()
        remedy = "mend that, or choose another `path`"
        return Health(
            Reach.UNREACHABLE, f"cannot write to {self.folder}: {nearest} {cause}; {remedy}"
        )

    def owned(self) -> list[Binding]:
        try:
            return [binding for path in self._candidates() if (binding := self._binding_at(path))]
        except OSError as error:
            raise Unavailable(f"cannot read {error.filename}: {error.strerror}") from error

    def write(self, items: Sequence[Item], bound: Bindings) -> Iterator[Outcome]:
        for item in items:
            yield self._attempt("write", item.key, partial(self._write, item))

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterator[Outcome]:
        for binding in bindings:
            yield self._attempt("remove", binding.key, partial(self._remove, binding.key))

    def _attempt(self, verb: str, key: str, change: Callable[[Path], Outcome]) -> Outcome:
        path = self.folder / layout.path_of(key)
        if Path(os.path.realpath(path.parent)) != path.parent:
            cause = "a folder on its way is a symbolic link, which is never followed"
        else:
            try:
                return change(path)
            except OSError as error:
                cause = error.strerror or str(error)
        return Outcome.failed(key, Refused(f"cannot {verb} {path}: {cause}"))

    def _write(self, item: Item, path: Path) -> Outcome:
        _draft_of(path).unlink(missing_ok=True)
        content = file_content(self.org, item)
        if os.path.lexists(path):
            present = _read(path)
            if present == content or present.replace(b"\r\n", b"\n") == content:
                return Outcome(item.key)
            if not (self.adopt or marked_key(self.org, present)):
                return Outcome.not_ours(item.key)
        _replace(path, content)
        return Outcome(item.key)

    def _remove(self, key: str, path: Path) -> Outcome:
        _draft_of(path).unlink(missing_ok=True)
        if os.path.lexists(path):
            if marked_key(self.org, _read(path)) != key:
                return Outcome(key, Status.NOT_OURS, f"{path} lacks our mark, so it stays")
            path.unlink()
        for folder in path.parents:
            if folder == self.folder.parent:
                break
            with suppress(OSError):  # it is not empty, or another thread was first
                folder.rmdir()
        return Outcome(key)

    def _candidates(self) -> Iterator[Path]:
        if self.folder.is_symlink():
            return
        yield self.folder / layout.SNAPSHOT
        for product in _listing(self.folder / layout.PRODUCTS):
            if not product.is_symlink():
                yield product / layout.PRODUCT
                yield from _listing(product / layout.CONTRACTS)

    def _binding_at(self, path: Path) -> Binding | None:
        key = marked_key(self.org, _read(path))
        if key and layout.folded(str(self.folder / layout.path_of(key))) == layout.folded(
            str(path)
        ):
            return layout.binding_of(key)
        return None


def _listing(folder: Path) -> list[Path]:
    return sorted(folder.iterdir()) if folder.is_dir() and not folder.is_symlink() else []


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _read(path: Path) -> bytes:
    return path.read_bytes() if _is_plain_file(path) else b""


def _draft_of(path: Path) -> Path:
    """The name is fixed so that the next publish clears what a killed one left."""
    return path.with_name(f".{path.name}.provisa-draft")


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_of(path)
    try:
        with draft.open("xb") as file:
            if _is_plain_file(path):
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
