"""Fits names and descriptions within Dataplex's limits. Pure."""

from collections.abc import Mapping

LONGEST_NAME = 256
LONGEST_DESCRIPTION = 1024

_CUT = "…"
_BREAK = "\n\n"


def _size(text: str) -> int:
    return len(text.encode())


def fitted(text: str, most_bytes: int) -> str:
    if _size(text) <= most_bytes:
        return text
    return text.encode()[: max(0, most_bytes - _size(_CUT))].decode(errors="ignore") + _CUT


def description(parts: Mapping[str, str], ending: str) -> tuple[str, list[str]]:
    """The parts and then the whole ending, with the names of the parts that had to be cut.

    Short parts stay whole, and the long ones share what is left equally.
    """
    room = LONGEST_DESCRIPTION - _size(ending) - len(_BREAK) * len(parts)
    kept = dict(parts)
    for done, name in enumerate(sorted(parts, key=lambda name: _size(parts[name]))):
        kept[name] = fitted(parts[name], room // (len(parts) - done))
        room -= _size(kept[name])
    cut = [name for name in parts if kept[name] != parts[name]]
    return _BREAK.join([*kept.values(), ending]), cut
