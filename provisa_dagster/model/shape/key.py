"""What one key of the model holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto


class Kind(Enum):
    TEXT = auto()
    FLAG = auto()
    WHOLE = auto()
    NAMES = auto()
    """A list of texts."""
    SECTION = auto()
    """A mapping with known keys."""
    ENTRIES = auto()
    """A list of such mappings."""
    CONTRACT = auto()
    """Another tool's document, as text or as a mapping."""
    FREE = auto()
    """A value of any shape."""


@dataclass(frozen=True, slots=True)
class Key:
    kind: Kind
    about: str = ""
    required: bool = False
    choices: tuple[str, ...] = ()
    refers_to: str | None = None
    """The section whose ids it takes."""
    least: int = 0
    rare: bool = False
    """An older spelling, or seldom needed: a workbook has it only if the model does."""
    within: Mapping[str, "Key"] = field(default_factory=dict, repr=False, compare=False)


UNKNOWN = Key(Kind.FREE)


def text(
    about: str, *choices: str, required: bool = False, of: str | None = None, rare: bool = False
) -> Key:
    return Key(Kind.TEXT, about, required, choices, refers_to=of, rare=rare)


def flag(about: str, *, rare: bool = False) -> Key:
    return Key(Kind.FLAG, about, rare=rare)


def whole(about: str, least: int) -> Key:
    return Key(Kind.WHOLE, about, least=least)


def names(about: str, *, required: bool = False, rare: bool = False) -> Key:
    return Key(Kind.NAMES, about, required, rare=rare)


def section(about: str, within: Mapping[str, Key], *, rare: bool = False) -> Key:
    return Key(Kind.SECTION, about, within=within, rare=rare)


def entries(about: str, within: Mapping[str, Key], *, required: bool = False) -> Key:
    return Key(Kind.ENTRIES, about, required, within=within)
