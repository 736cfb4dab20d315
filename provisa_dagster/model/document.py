"""What a source hands over: plain data, and the way back to where each value was written."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from provisa_dagster.problems import KeyPath, Place, Problem


@dataclass(frozen=True, slots=True)
class Document:
    data: dict[str, Any] = field(repr=False)
    """Includes are merged, references unresolved, and a file's scalars are text or None."""
    revision: str
    locate: Callable[[KeyPath], Place] = field(repr=False, compare=False)
    """Where a key was written, or else its nearest ancestor that was."""
    trusted: Callable[[KeyPath], bool] = field(default=lambda _: True, repr=False, compare=False)
    """Whether the operator wrote a key. The others are confined to what their org may reach."""

    @classmethod
    def of(cls, data: Mapping[str, Any], place: Place) -> "Document":
        """Data that did not come from a file, and so has one place for all its keys."""
        content = json.dumps(data, default=str).encode()
        return cls(dict(data), digest([content]), lambda _key: place)

    def problem(self, key: KeyPath, message: str) -> Problem:
        return Problem(message, self.locate(key), key)

    def only(self, *keys: str) -> "Document":
        kept = {key: self.data[key] for key in keys if key in self.data}
        return replace(self, data=kept)

    def untrusted(self) -> "Document":
        return replace(self, trusted=lambda _: False)


def digest(contents: Iterable[bytes | None]) -> str:
    """A short revision for some contents, in order. None stands for one that is unreadable."""
    total = hashlib.sha256()
    for content in contents:
        total.update(b"-" if content is None else b"%d:" % len(content))
        total.update(content or b"")
    return total.hexdigest()[:16]
