"""What a caller hands to `trace`, and what it gets back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Relation:
    """A table: the caller's own id for it, and its declared columns in order."""

    name: str
    columns: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Origin:
    """A source column, as declared, and the functions and operators its values pass through."""

    table: str
    column: str
    transforms: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Trace:
    outputs: Mapping[str, tuple[Origin, ...]]
    """Each resolved output column, in order, named as PostgreSQL names it."""
    tables: frozenset[str]
    """Every table read anywhere in the query."""
    influences: frozenset[tuple[str, str]]
    """Each (table, column) used only to join, filter, group, sort or partition."""
    problems: tuple[str, ...]
    """Empty when all was resolved. Otherwise the other fields may be incomplete."""


FindTable = Callable[[tuple[str, ...]], Sequence[Relation]]
