"""Text in Google Cloud labels, which take 63 lower-case letters, digits, `_` and `-`."""

import re
from collections.abc import Mapping
from itertools import count, takewhile

LONGEST = 63


def simplified(text: str) -> str:
    """For people to read and filter by: `1.2.0` as `1-2-0`."""
    return re.sub(r"[^a-z0-9_-]+", "-", text.lower()).strip("-")[:LONGEST]


def holding(key: str, text: str) -> dict[str, str]:
    """Labels from which `held` gives back any text exactly: `key`, then `key-2` and so on."""
    spelt = re.sub(r"[^a-z0-9-]", _escaped, text)
    parts = (spelt[start : start + LONGEST] for start in range(0, len(spelt), LONGEST))
    return {_numbered(key, number): part for number, part in enumerate(parts, 1)}


def held(labels: Mapping[str, str], key: str) -> str:
    """Empty if there is no such label."""
    keys = takewhile(labels.__contains__, (_numbered(key, number) for number in count(1)))
    spelt = "".join(labels[each] for each in keys).encode()
    return re.sub(rb"_(_|[0-9a-f]{2})", _unescaped, spelt).decode(errors="replace")


def _numbered(key: str, number: int) -> str:
    return key if number == 1 else f"{key}-{number}"


def _escaped(match: re.Match[str]) -> str:
    return "__" if match[0] == "_" else "".join(f"_{byte:02x}" for byte in match[0].encode())


def _unescaped(match: re.Match[bytes]) -> bytes:
    return b"_" if match[1] == b"_" else bytes.fromhex(match[1].decode())
