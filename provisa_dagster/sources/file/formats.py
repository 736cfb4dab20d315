"""One file as data, whether it is YAML, JSON or a workbook."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from provisa_dagster.model.syntax.faults import Unreadable
from provisa_dagster.model.syntax.text import Text
from provisa_dagster.problems import KeyPath, Place, Problem
from provisa_dagster.sources.file.shards import WORKBOOKS

_NAMING_FILES = (b"includes", b"view_sql_file", b"sql_base_path")
_NO_MAPPING = "The file's top level is not a mapping"
_ZIP = b"PK\x03\x04"


@dataclass(frozen=True, slots=True)
class File:
    name: str
    data: dict[str, Any] | None
    """None if some of it could not be read."""
    place: Callable[[KeyPath], Place]
    problems: list[Problem]

    def problem(self, key: KeyPath, message: str) -> Problem:
        return Problem(message, self.place(key), key)


def parse_file(path: Path, content: bytes) -> File:
    name = os.path.normpath(path)
    if _is_workbook(path, content):
        return _workbook(name, content)
    return _text(name, Text(content, is_json=path.suffix.lower() == ".json"))


def may_name_files(path: Path, content: bytes) -> bool:
    """Whether it has to be parsed to know which files the model's revision depends on."""
    if _is_workbook(path, content):
        from provisa_dagster.sources.workbook import grids

        return grids.may_name_files(content)
    text = content.replace(b"\0", b"")  # UTF-16 pads ASCII with zeros
    return any(key in text for key in _NAMING_FILES)


def _is_workbook(path: Path, content: bytes) -> bool:
    return path.suffix.lower() in WORKBOOKS or content.startswith(_ZIP)


def _text(name: str, text: Text) -> File:
    data = None
    try:
        parsed = text.parse()
        if not isinstance(parsed, dict):
            cause = "The file is empty" if parsed is None else _NO_MAPPING
            raise Unreadable(f"{cause}. It needs keys such as 'tables:'.", 1)
        data = parsed
    except Unreadable as error:
        text.faults.append(error.fault)
    problems = [Problem(fault.message, Place(name, fault.line)) for fault in text.faults]
    return File(name, data, lambda key: Place(name, text.line(key) if key else 1), problems)


def _workbook(name: str, content: bytes) -> File:
    from provisa_dagster.sources.workbook.reader import Workbook

    book = Workbook(name)
    try:
        data = book.parse(content)
    except Unreadable as error:
        return File(name, None, book.locate, [Problem(error.fault.message, Place(name))])
    return File(name, None if book.problems else data, book.locate, book.problems)
