"""WITH: each query is traced once, and a recursive one until its origins stop growing."""

from collections.abc import Callable

from sqlglot import exp

from provisa_dagster.lineage.from_clause import renamed
from provisa_dagster.lineage.naming import fold
from provisa_dagster.lineage.references import field_value
from provisa_dagster.lineage.scope import Scope, Walk
from provisa_dagster.lineage.values import COPY, Field, Row, blend


def with_scope(walk: Walk, query: exp.Expr, outer: Scope) -> Scope:
    """`outer`, plus the CTEs that the query defines."""
    clause = query.args.get("with_")
    if not clause:
        return outer
    visible: dict[str, Callable[[], Row]] = {}
    scope = Scope(outer, ctes=visible)
    ctes = [_Cte(walk, node, clause, scope) for node in clause.expressions]
    if clause.recursive:  # then each sees itself and those after it too
        visible.update((cte.name, cte.read) for cte in ctes)
    for cte in ctes:
        cte.read()
        visible[cte.name] = cte.read
    return scope


class _Cte:
    def __init__(self, walk: Walk, node: exp.CTE, clause: exp.With, scope: Scope) -> None:
        self.name = fold(node.args["alias"].this)
        self._walk = walk
        self._node = node
        self._clause = clause
        self._scope = scope
        self._started = False
        self._reads = 0
        self._row: Row | None = None

    def read(self) -> Row:
        self._reads += 1
        if not self._started:
            self._started = True
            self._settle()
        if self._row is None:
            return self._walk.gap(
                f"CTE {self.name!r} reads itself before it has columns. "
                "Begin it with a SELECT that does not, then UNION."
            )
        return self._row

    def _settle(self) -> None:
        body = self._node.this
        if self._clause.recursive:
            self._seed(body)
        while True:
            reads, previous = self._reads, self._row
            self._row = self._trace(body, self._scope)
            if self._reads == reads or previous is None or self._row == previous:
                return

    def _seed(self, body: exp.Expr) -> None:
        """A recursive query takes its columns from the first branch of its UNION."""
        first, scope, is_union = body, self._scope, False
        while isinstance(first, exp.Subquery | exp.SetOperation):
            is_union = is_union or isinstance(first, exp.Union)
            if not is_union or first is body or not first.args.get("with_"):
                scope = with_scope(self._walk, first, scope)
                first = first.this
            else:
                break
        if is_union:
            self._row = self._trace(first, scope)

    def _trace(self, query: exp.Expr, scope: Scope) -> Row:
        walk = self._walk
        row = renamed(walk, walk.query_row(walk, query, scope), self._node.args["alias"])
        return row
