"""What a warehouse share must leave out, because it shows rows with no mask and no row rule."""

from dataclasses import dataclass

from provisa_dagster.model.types import Column, Table
from provisa_dagster.snapshot.scope import Scope
from provisa_dagster.snapshot.types import Unshareable
from provisa_dagster.snapshot.views import ViewLineage, tracer_of


@dataclass(frozen=True, slots=True)
class Limits:
    table: Unshareable | None
    columns: dict[str, Unshareable]


class Sharing:
    """Follows views all the way down, through tables and columns that are not published."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._tracer = tracer_of(scope.model)
        self._known: dict[str, Limits] = {}

    def limits(self, table: Table) -> Limits:
        # A chain of views can be longer than Python's stack is deep.
        stack, entered = [table], set()
        while stack:
            top = stack[-1]
            if top.name in self._known:
                stack.pop()
            elif top.is_view and top.name not in entered:
                entered.add(top.name)
                reads = sorted(self._tracer.lineage(top).reads - entered)
                stack += [self._scope.model.tables[name] for name in reads]
            else:
                self._known[top.name] = self._work_out(stack.pop())
        return self._known[table.name]

    def _work_out(self, table: Table) -> Limits:
        lineage = self._tracer.lineage(table) if table.is_view else None
        columns = {
            column.name: reason
            for column in table.columns
            if (reason := self._own(table, column) or self._inherited(column, lineage))
        }
        if not self._scope.access.is_unfiltered(self._scope.role, table):
            return Limits("row_rule", columns)
        if lineage is None:
            return Limits(None, columns)
        # A view that is read and not yet known is part of a cycle.
        upstream = {
            self._known[name].table if name in self._known else "unresolved_lineage"
            for name in lineage.reads
        }
        if "row_rule" in upstream:
            return Limits("row_rule", columns)
        unresolved = lineage.problems or "unresolved_lineage" in upstream
        return Limits("unresolved_lineage" if unresolved else None, columns)

    def _own(self, table: Table, column: Column) -> Unshareable | None:
        access, role = self._scope.access, self._scope.role
        # An unserved column is never published, but it taints what derives from it.
        if not access.serves(role, table, column) or (
            column.masks and access.is_masked(role, column)
        ):
            return "masked"
        if column.parts and access.served_parts(role, column.parts) != column.parts:
            return "withheld_part"
        return None

    def _inherited(self, column: Column, lineage: ViewLineage | None) -> Unshareable | None:
        if lineage is None:
            return None
        if column.name not in lineage.origins:
            return "unresolved_lineage"
        upstream = {
            self._known[origin.table].columns.get(origin.column)
            if origin.table in self._known
            else "unresolved_lineage"
            for origin in lineage.origins[column.name]
        } - {None}
        if upstream == {"unresolved_lineage"}:
            return "unresolved_lineage"
        return "derived_from_protected" if upstream else None
