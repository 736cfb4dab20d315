"""What flows through a query: values, and rows of named values."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from provisa_dagster.lineage.limits import Budget

Transforms = frozenset[str]
COPY: Transforms = frozenset()
ROW: Transforms = frozenset({"ROW"})


@dataclass(slots=True)
class Value:
    """Where an expression's values come from. Shared freely, so never changed once made."""

    origins: Mapping[tuple[str, str], Transforms]
    problem: str | None = None
    """Why the origins are incomplete."""
    fields: Row | None = None
    """Set while the value is exactly one row, so that a field can be picked from it."""
    holds_row: bool = False


CONSTANT = Value({})


class Field(NamedTuple):
    name: str | None
    """None marks a gap: any number of columns, names unknown, as from an unknown table."""
    value: Value


Row = tuple[Field, ...]


def blend(parts: Iterable[tuple[Value, Transforms]], budget: Budget) -> Value:
    """The value that all the parts flow into, each through its own transforms."""
    origins: dict[tuple[str, str], Transforms] = {}
    problem = None
    holds_row = False
    for value, transforms in parts:
        problem = problem or value.problem
        holds_row = holds_row or value.holds_row
        steps = 1
        for column, earlier in value.origins.items():
            origins[column] = names = origins.get(column, COPY).union(earlier, transforms)
            steps += 2 + len(names)
        budget.spend(steps)
    return Value(origins, problem, None, holds_row)


def whole_row(row: Row, budget: Budget) -> Value:
    value = blend(((field.value, COPY) for field in row), budget)
    return Value(value.origins, value.problem, row, holds_row=True)


def first_gap(row: Row) -> int:
    """How many columns have a known position."""
    return next((n for n, field in enumerate(row) if field.name is None), len(row))


def matching(name: str, names: Sequence[str | None]) -> list[int]:
    """The positions of `name`: those spelt exactly so, or else those that differ only by case."""
    if exact := [n for n, other in enumerate(names) if other == name]:
        return exact
    lower = name.lower()
    return [n for n, other in enumerate(names) if other is not None and other.lower() == lower]


def positions(name: str, row: Row, budget: Budget) -> list[int]:
    budget.spend(1 + len(row) // 8)
    found = matching(name, [field.name for field in row])
    if found and row[found[0]].name != name and first_gap(row) < len(row):
        return []  # the exact spelling may be among the unknown columns
    return found
