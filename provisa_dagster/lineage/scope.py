"""What names mean at one point of a query, and the state of one walk over it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from provisa_dagster.lineage.limits import Budget
from provisa_dagster.lineage.types import FindTable, Relation
from provisa_dagster.lineage.values import COPY, Field, Row, Value


@dataclass(frozen=True, slots=True)
class Source:
    """A FROM item, which `name.column` can refer to."""

    name: str | None
    row: Row
    relation: Relation | None = None
    written: tuple[str, ...] = ()
    """A table's name as FROM has it, unless an alias hides it."""


@dataclass(slots=True)
class Scope:
    parent: Scope | None = None
    sources: tuple[Source, ...] = ()
    row: Row = ()
    """What `*` and unqualified names see: the sources' columns, with USING keys merged."""
    ctes: Mapping[str, Callable[[], Row]] | None = None
    metric_values: dict[str, Value] | None = None
    """Set on the scope that a metric's expression is read in."""

    def outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent


@dataclass(slots=True)
class Walk:
    find_table: FindTable
    metrics: Mapping[str, str]
    query_row: Callable[[Walk, exp.Expr, Scope], Row]
    """Expressions and FROM items hold queries, which hold them in turn."""
    budget: Budget = field(default_factory=Budget)
    tables: set[str] = field(default_factory=set)
    influences: set[tuple[str, str]] = field(default_factory=set)
    problems: dict[str, None] = field(default_factory=dict)
    open_metrics: list[str] = field(default_factory=list)
    subquery_names: dict[int, str] = field(default_factory=dict)

    def unresolved(self, problem: str) -> Value:
        if self.open_metrics:
            problem = f"In metric {self.open_metrics[-1]!r}: {problem}"
        self.budget.spend(len(problem))
        self.problems[problem] = None
        return Value({}, problem)

    def gap(self, problem: str) -> Row:
        return (Field(None, self.unresolved(problem)),)

    def influence(self, value: Value) -> None:
        self.budget.spend(1 + len(value.origins))
        self.influences.update(value.origins)

    def table(self, parts: tuple[str, ...], candidates: Sequence[Relation]) -> Source:
        """Read the one table that a name stands for."""
        if len(candidates) != 1:
            cause = (
                f"matches {len(candidates)} tables. Qualify it with its schema or source."
                if candidates
                else "is not in the model. Declare it, or correct the name."
            )
            return Source(parts[-1], self.gap(f"Table {'.'.join(parts)!r} {cause}"), None, parts)
        relation = candidates[0]
        self.tables.add(relation.name)
        self.budget.spend(4 * len(relation.columns))
        row = tuple(Field(name, Value({(relation.name, name): COPY})) for name in relation.columns)
        return Source(parts[-1], row, relation, parts)
