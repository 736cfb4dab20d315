"""Results go to stdout; progress, warnings and errors to stderr."""

import sys
from collections.abc import Iterable
from enum import IntEnum
from typing import Any

from provisa_dagster.problems import Notice

# Names and a catalog's messages are other people's text: it must not drive the terminal.
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if code != 10}


class Exit(IntEnum):
    DONE = 0
    PARTIAL = 1
    BAD_INPUT = 2


def printable(text: str) -> str:
    return text.translate(_CONTROLS)


def say(text: str = "") -> None:
    write(f"{printable(text)}\n".encode())


def write(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.flush()


def say_json(document: Any) -> None:
    from pydantic_core import to_json

    write(to_json(document, indent=2) + b"\n")


def complain(text: str) -> None:
    print(printable(text), file=sys.stderr)


def warn(notices: Iterable[Notice], prefix: str = "") -> None:
    """What is said of many assets is said once, with all their names."""
    assets: dict[str, list[str]] = {}
    for notice in dict.fromkeys(notices):
        assets.setdefault(notice.message, []).append(notice.asset)
    for message, names in assets.items():
        if len(names) == 1:
            complain(f"warning: {prefix}{names[0]}: {message}")
        else:
            complain(f"warning: {prefix}{plural(len(names), 'asset')}: {message}")
            complain(f"  {', '.join(names)}")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
