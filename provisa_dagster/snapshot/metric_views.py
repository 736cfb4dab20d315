"""The query that a `view_metrics` view stands for, as far as lineage needs it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from provisa_dagster.model.types import Model, Relationship, Table, ViewMetrics
from provisa_dagster.names.spelling import snake_case

_NAME = r'"(?:[^"]|"")++"|\w++'
_LITERAL_OR_QUALIFIER = re.compile(rf"'[^']*+'|({_NAME})\s*+\.\s*+(?:{_NAME})(?!\s*[.(])|{_NAME}")


@dataclass(frozen=True, slots=True)
class MetricQuery:
    sql: str
    tables: Mapping[str, Table]
    """By the name that `sql` uses."""
    joined: frozenset[str]
    """The tables that its joins pass through."""
    problems: tuple[str, ...]


class Joins:
    """Tables as a graph, whose edges are the relationships, in either direction."""

    def __init__(self, relationships: Iterable[Relationship]) -> None:
        self._neighbours: dict[str, set[str]] = {}
        for each in relationships:
            path = filter(None, (each.source, each.via.table if each.via else None, each.target))
            for one, other in pairwise(path):
                self._neighbours.setdefault(one, set()).add(other)
                self._neighbours.setdefault(other, set()).add(one)

    def rings(self, start: Iterable[str]) -> Iterator[set[str]]:
        """The tables no join away, then those one join away, and so on."""
        ring = set(start)
        seen = set(ring)
        while ring:
            yield ring
            ring = self._around(ring) - seen
            seen |= ring

    def between(self, start: str, end: str) -> set[str]:
        """Every table on a shortest way from one to the other; empty if there is no way."""
        inner: list[set[str]] = []
        for ring in self.rings([start]):
            if end in ring:
                steps = [{end}]
                for nearer in reversed(inner):
                    steps.append(self._around(steps[-1]) & nearer)
                return set().union(*steps)
            inner.append(ring)
        return set()

    def _around(self, tables: set[str]) -> set[str]:
        return {other for table in tables for other in self._neighbours.get(table, ())}


def plan_metric_view(model: Model, joins: Joins, view: str, spec: ViewMetrics) -> MetricQuery:
    expressions = [model.metrics[name].expression for name in spec.metrics if name in model.metrics]
    facts = _qualifying(model, expressions)
    tables = facts | _qualifying(model, (*spec.filters, *spec.dimensions))
    selected = [f"metric({_quoted(name, chr(39))}) AS {_quoted(name)}" for name in spec.metrics]
    problems = []
    for dimension in spec.dimensions:
        if _qualifying(model, [dimension]):
            selected.append(dimension)
            continue
        holders = _nearest_holders(model, joins, facts.values(), dimension, view)
        if len(holders) == 1:
            name = _name_among(tables, holders[0])
            selected.append(f"{_quoted(name)}.{_quoted(dimension)}")
        else:
            problems.append(
                f"Dimension {dimension!r} is in {len(holders)} of the tables nearest to the "
                "metrics along relationships. Write it as table.column."
            )
    names = [table.name for table in tables.values()]
    joined = frozenset().union(*(joins.between(names[0], name) for name in names))
    sql = f"SELECT {', '.join(selected)}"
    sql += f" FROM {', '.join(map(_quoted, tables))}" if tables else ""
    sql += f" WHERE {' AND '.join(map(_bracketed, spec.filters))}" if spec.filters else ""
    return MetricQuery(sql, tables, joined, tuple(problems))


def _qualifying(model: Model, expressions: Iterable[str]) -> dict[str, Table]:
    """The tables that some SQL names as in `table.column`."""
    tables = {}
    for expression in expressions:
        for written in filter(None, _LITERAL_OR_QUALIFIER.findall(expression)):
            name = written[1:-1].replace('""', '"') if written[0] == '"' else written.lower()
            found = model.table_index.find((name,))
            if len(found) == 1:
                tables[name] = found[0]
    return tables


def _nearest_holders(
    model: Model, joins: Joins, facts: Iterable[Table], column: str, view: str
) -> list[Table]:
    for ring in joins.rings(fact.name for fact in facts):
        tables = (model.tables[name] for name in ring - {view})
        if holders := [t for t in tables if any(c.name == column for c in t.columns)]:
            return holders
    return []


def _name_among(tables: dict[str, Table], table: Table) -> str:
    """The name by which the query knows the table, which is added to it if need be."""
    for name, known in tables.items():
        if known is table:
            return name
    name = snake_case(table.business_name)
    name = table.name if name in tables else name
    tables[name] = table
    return name


def _quoted(text: str, mark: str = '"') -> str:
    return mark + text.replace(mark, mark * 2) + mark


def _bracketed(condition: str) -> str:
    return f"({condition}\n)"  # it may end in a comment
