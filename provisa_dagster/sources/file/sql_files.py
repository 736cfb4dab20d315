"""`view_sql_file`: a view's SQL in a file of its own, under `sql_base_path`."""

import errno
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from provisa_dagster.problems import KeyPath
from provisa_dagster.sources.file.shards import Read

SQL_FILE = "view_sql_file"
SQL_BASE = "sql_base_path"

_INLINE_KEYS = {"tables": "view_sql", "views": "sql"}


def views_in_files(data: dict[str, Any]) -> Iterator[tuple[KeyPath, dict[str, Any], str]]:
    """Each entry that names a SQL file, with its place and the key that its SQL goes under."""
    for section, inline in _INLINE_KEYS.items():
        entries = data.get(section)
        if not isinstance(entries, list):
            continue
        for index, entry in enumerate(entries):
            if isinstance(entry, dict) and entry.get(SQL_FILE) is not None:
                entries[index] = own = dict(entry)  # an alias may share it
                yield (section, index, SQL_FILE), own, inline


def read_sql_file(bases: Sequence[Path], read: Read, name: Path) -> bytes:
    """From the first base that has it. Raises `OSError`."""
    for base in bases:
        path = Path(os.path.realpath(base / name))
        if not path.is_relative_to(os.path.realpath(base)):
            cause = f"It leads outside {os.path.normpath(base)}, where SQL files must be"
            raise PermissionError(errno.EACCES, cause)
        try:
            return read(path)
        except FileNotFoundError:
            continue
    searched = " or ".join(map(os.path.normpath, bases))
    raise FileNotFoundError(errno.ENOENT, f"There is no such file under {searched}")


def sql_text(content: bytes) -> str:
    """Raises `ValueError`, with a message for the user."""
    try:
        text = content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeError:
        raise ValueError("The SQL file is not readable text. Save it as UTF-8.") from None
    if not text.strip():
        raise ValueError("The SQL file is empty. Put the view's SELECT in it.")
    return text
