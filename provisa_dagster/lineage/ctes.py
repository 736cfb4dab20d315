"""WITH: each query is traced once, and a recursive one until its origins stop growing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sqlglot import exp

from provisa_dagster.lineage.from_clause import renamed
from provisa_dagster.lineage.naming import fold
from provisa_dagster.lineage.references import field_value
from provisa_dagster.lineage.scope import Scope, Walk
from provisa_dagster.lineage.values import ROW, Field, Row, blend


def with_scope(walk: Walk, query: exp.Expr, outer: Scope) -> Scope:
    """`outer`, plus the CTEs that the query defines."""
    clause = query.args.get("with_")
    if not clause:
        return outer
    visible: dict[str, Callable[[], Row]] = {}
    scope = Scope(outer, ctes=visible)
    unsettled: list[_Cte] = []
    ctes = [_Cte(walk, node, scope, unsettled) for node in clause.expressions]
    if clause.recursive:  # then each sees itself and those after it too
        visible.update((cte.name, cte.read) for cte in ctes)
    for cte in ctes:
        cte.read()
        visible[cte.name] = cte.read
    return scope


@dataclass(eq=False, slots=True)
class _Cte:
    walk: Walk
    node: exp.CTE
    scope: Scope
    unsettled: list[_Cte]
    """The CTEs of this WITH that are being traced, innermost last."""
    row: Row | None = None
    reads_itself: bool = False

    @property
    def name(self) -> str:
        return fold(self.node.args["alias"].this)

    def read(self) -> Row:
        if self not in self.unsettled:
            return self._settle() if self.row is None else self.row
        if self.row is None or self is not self.unsettled[-1]:
            return self.walk.gap(
                f"CTE {self.name!r} is circular. Only its own later UNION branches may read it."
            )
        self.reads_itself = True
        return self.row

    def _settle(self) -> Row:
        self.unsettled.append(self)
        if self.scope.ctes and self.name in self.scope.ctes:
            self.row = self._first_branch()
        row = self._trace(self.node.this, self.scope)
        while self.reads_itself and row != self.row:
            self.row = row
            row = self._trace(self.node.this, self.scope)
        self.row = (*row, *self._tracking_columns(row))
        self.unsettled.pop()
        return self.row

    def _first_branch(self) -> Row | None:
        """The columns that a recursive UNION starts from."""
        query, scope, is_union = self.node.this, self.scope, False
        while isinstance(query, exp.SetOperation | exp.Subquery):
            is_union = is_union or isinstance(query, exp.Union)
            query, scope = query.this, with_scope(self.walk, query, scope)
        return self._trace(query, scope) if is_union else None

    def _trace(self, query: exp.Expr, scope: Scope) -> Row:
        return renamed(
            self.walk, self.walk.query_row(self.walk, query, scope), self.node.args["alias"]
        )

    def _tracking_columns(self, row: Row) -> Iterator[Field]:
        """The columns that SEARCH and CYCLE add."""
        for name, keys in self.node.meta.get("tracking", ()):
            parts = [(field_value(self.walk, key, row), ROW) for key in keys]
            yield Field(fold(name), blend(parts, self.walk.budget))
