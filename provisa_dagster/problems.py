"""Bad input: what is wrong, where, and how to mend it."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

KeyPath = tuple[str | int, ...]


@dataclass(frozen=True, slots=True)
class Place:
    """Where a value was written. `file` may also name a store or an API."""

    file: str
    line: int | None = None
    cell: str | None = None
    """In a workbook: `columns!C7`, or only a sheet."""

    def __str__(self) -> str:
        if self.cell:
            return f"{self.file}:{self.cell}"
        return self.file if self.line is None else f"{self.file}:{self.line}"


@dataclass(frozen=True, slots=True)
class Problem:
    """One fault. The message gives cause and remedy, and never a secret or a rule's body."""

    message: str
    place: Place | None = None
    key: KeyPath = ()

    def __str__(self) -> str:
        parts = (str(self.place or ""), spell_key(self.key), self.message)
        return ": ".join(part for part in parts if part)


@dataclass(frozen=True, slots=True)
class Notice:
    """A warning for the operator. It may name withheld things, so no provider ever gets one."""

    asset: str
    message: str


class BadInput(Exception):
    """Every problem found in a model, its settings or a command. Nothing was sent."""

    def __init__(self, problems: Iterable[Problem] | str) -> None:
        self.problems = (Problem(problems),) if isinstance(problems, str) else tuple(problems)
        super().__init__("\n".join(map(str, self.problems)))


class OutOfReach(Exception):
    """Something that the work depends on, such as the store, cannot be used now."""


def spell_key(key: KeyPath) -> str:
    """`("tables", 3, "alias")` as `tables[3].alias`."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).lstrip(".")


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message about a mistyped name; empty when nothing is close."""
    matches = get_close_matches(name, list(known), n=1, cutoff=0.5)
    return f" Did you mean '{matches[0]}'?" if matches else ""
