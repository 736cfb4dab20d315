"""Writes typed data to a file, in the format that its name asks for."""

import os
import shutil
from pathlib import Path
from typing import Any

from provisa_dagster.model.collector import collector_paused
from provisa_dagster.problems import BadInput, KeyPath, Place, Problem
from provisa_dagster.sources.file.formats import parse_file
from provisa_dagster.sources.portable import typed
from provisa_dagster.sources.writing import to_json, to_yaml

_SUFFIXES = (".yaml", ".yml", ".json", ".xlsx")


def check_format(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise BadInput(f"{path}: the name must end in {', '.join(_SUFFIXES)}, to say its format")


def save(data: dict[str, Any], path: Path) -> None:
    """All or nothing, and only what reads back the same. Raises `BadInput`."""
    check_format(path)
    with collector_paused():
        content = _content(data, path.suffix.lower())
        written = parse_file(path, content)
        if written.data is None:
            raise BadInput([Problem(f"{path} was not written:"), *written.problems])
        if (again := typed(written.data)) != data:
            message = "This format cannot hold the value as it is, so nothing was written."
            raise BadInput([Problem(message, Place(str(path)), _difference(data, again))])
    replace_file(path, content)


def replace_file(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new, never a part. Raises `BadInput`."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}")  # hidden from a folder's readers
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from None


def _content(data: dict[str, Any], suffix: str) -> bytes:
    if suffix == ".xlsx":
        from provisa_dagster.sources.workbook.writer import (
            to_workbook,
        )  # openpyxl is slow to import

        return to_workbook(data)
    return to_json(data) if suffix == ".json" else to_yaml(data)


def _difference(one: Any, other: Any) -> KeyPath:
    if isinstance(one, list) and isinstance(other, list):
        one, other = dict(enumerate(one)), dict(enumerate(other))
    if isinstance(one, dict) and isinstance(other, dict):
        for name in one | other:
            if one.get(name, ...) != other.get(name, ...):
                return (name, *_difference(one.get(name), other.get(name)))
    return ()
