"""Where each view's columns come from, whoever may see it. Nothing here is published as it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary, proxy

from provisa_dagster.lineage.types import Origin, Relation, Trace
from provisa_dagster.model.types import Model, Table
from provisa_dagster.snapshot.metric_views import Joins, plan_metric_view


@dataclass(frozen=True, slots=True)
class ViewLineage:
    origins: Mapping[str, tuple[Origin, ...]]
    """By declared column. One that is absent is unresolved."""
    reads: frozenset[str]
    problems: tuple[str, ...]
    """They may name withheld things."""


class Tracer:
    """Traces SQL against one model, and each of its views only once."""

    def __init__(self, model: Model) -> None:
        self._model: Model = proxy(model)  # a strong reference would keep it in _TRACERS for ever
        self._metrics = {name: metric.expression for name, metric in model.metrics.items()}
        self._views: dict[str, ViewLineage] = {}

    def lineage(self, view: Table) -> ViewLineage:
        if view.name not in self._views:
            self._views[view.name] = _as_declared(view, self._trace_view(view))
        return self._views[view.name]

    def trace(self, sql: str, known: Mapping[str, Table]) -> Trace:
        """`known` gives the tables that some one-part names mean, whatever else has the name."""
        from provisa_dagster.lineage.trace import trace  # sqlglot is slow to import

        def find_table(parts: tuple[str, ...]) -> Sequence[Relation]:
            pinned = known.get(parts[0]) if len(parts) == 1 else None
            tables = [pinned] if pinned else self._model.table_index.find(parts)
            # A draft of the same name must not make a live view's reference ambiguous.
            tables = [each for each in tables if not each.draft] or tables
            return [Relation(t.name, tuple(c.name for c in t.columns)) for t in tables]

        return trace(sql, find_table, self._metrics)

    def _trace_view(self, view: Table) -> Trace:
        if view.view_metrics is None:
            return self.trace(view.view_sql or "", {})
        plan = plan_metric_view(self._model, self._joins, view.name, view.view_metrics)
        traced = self.trace(plan.sql, plan.tables)
        problems = (*plan.problems, *traced.problems)
        return Trace(traced.outputs, traced.tables | plan.joined, traced.influences, problems)

    @cached_property
    def _joins(self) -> Joins:
        return Joins(self._model.relationships)


_TRACERS: WeakKeyDictionary[Model, Tracer] = WeakKeyDictionary()


def tracer_of(model: Model) -> Tracer:
    return _TRACERS.get(model) or _TRACERS.setdefault(model, Tracer(model))


def _as_declared(view: Table, traced: Trace) -> ViewLineage:
    from provisa_dagster.lineage.trace import match_column

    declared = [column.name for column in view.columns if not column.parameter]
    origins = {name: traced.outputs[name] for name in declared if name in traced.outputs}
    for output in [each for each in traced.outputs if each not in origins]:
        if name := match_column(output, declared):
            origins.setdefault(name, traced.outputs[output])
    problems = traced.problems or tuple(
        f"The query has no output named {name!r}. Select it, or remove the column."
        for name in declared
        if name not in origins
    )
    return ViewLineage(origins, traced.tables, problems)
