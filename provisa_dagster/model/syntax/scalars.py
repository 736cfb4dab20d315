"""Scalars stay text until a reader knows what they are for, so that `1.10` is never 1.1."""

import math
import re
from typing import Any

_NUMBER = re.compile(r"[-+]?(\d{1,40}(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_PADDED = re.compile(r"[-+]?0\d")
_TRUTHS = {"true": True, "false": False}
_ANSWERS = {"yes": True, "Yes": True, "no": False, "No": False}


class Bare(str):
    """Text that was written without quotes, and could be a number or a flag."""

    __slots__ = ()


def unquoted(text: str) -> str | None:
    if text in ("", "~", "null", "Null", "NULL"):
        return None
    could_be_typed = text.lower() in _TRUTHS or text in _ANSWERS or _NUMBER.fullmatch(text)
    return Bare(text) if could_be_typed else text


def as_meant(text: str) -> Any:
    """A free-form value. It is a number only if that loses nothing: `1.10` and `007` are text."""
    if isinstance(text, Bare) and text in _ANSWERS:
        return _ANSWERS[text]
    value = as_json(text)
    return value if isinstance(value, bool) or str(value) == text else str(text)


def as_json(text: str) -> Any:
    """A value as YAML 1.2 and JSON type it: `0.90` is a number and `no` is text."""
    if not isinstance(text, Bare):
        return text
    if not _NUMBER.fullmatch(text) or _PADDED.match(text):
        return _TRUTHS.get(text.lower(), str(text))
    if text.lstrip("+-").isdigit():
        return int(text)
    return float(text) if math.isfinite(float(text)) else str(text)
