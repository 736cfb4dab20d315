"""Column references, resolved from the innermost scope outwards."""

from sqlglot import exp

from provisa_dagster.lineage.naming import fold
from provisa_dagster.lineage.parsing import place
from provisa_dagster.lineage.scope import Scope, Source, Walk
from provisa_dagster.lineage.values import (
    CONSTANT,
    Row,
    Value,
    first_gap,
    matching,
    positions,
    whole_row,
)

# Functions written without parentheses, which sqlglot takes for columns.
_BARE_FUNCTIONS = {"user", "current_role", "system_user"}


def column_value(walk: Walk, node: exp.Column, scope: Scope) -> Value:
    if node.args.get("table") is None:
        return _bare_name(walk, node.this, scope)
    row = qualifier_row(walk, node, scope)
    if isinstance(node.this, exp.Star):
        return whole_row(row, walk.budget)
    return field_value(walk, node.this, row)


def field_value(walk: Walk, name: exp.Expr, row: Row) -> Value:
    found = positions(fold(name), row, walk.budget)
    if len(found) == 1:
        return row[found[0]].value
    if found:
        return walk.unresolved(
            f"{_describe(name)} matches {len(found)} columns. Qualify or rename it."
        )
    if (gap := first_gap(row)) < len(row):
        return row[gap].value
    return _unknown_column(walk, name)


def qualifier_row(walk: Walk, node: exp.Column, scope: Scope) -> Row:
    """The columns of the table that stands before the dot."""
    parts = tuple(fold(part) for key in ("catalog", "db", "table") if (part := node.args.get(key)))
    for level in scope.outwards():
        if level.metric_values is not None:
            return _metric_table(walk, parts, level)
        found = _sources_named(walk, parts, level)
        if len(found) == 1:
            return found[0].row
        if found:
            return walk.gap(f"{'.'.join(parts)!r} names several FROM items. Give each an alias.")
    return walk.gap(f"{'.'.join(parts)!r} is not in FROM. Add it, or use the table's alias.")


def _bare_name(walk: Walk, name: exp.Expr, scope: Scope) -> Value:
    folded = fold(name)
    for level in scope.outwards():
        found = positions(folded, level.row, walk.budget)
        if len(found) == 1:
            return level.row[found[0]].value
        if found:
            return field_value(walk, name, level.row)
        for column in level.row:
            if column.name is None:  # it may be among these, so an outer match would be a guess
                return column.value if column.value.problem else _unknown_column(walk, name)
    for level in scope.outwards():
        if len(sources := _sources_named(walk, (folded,), level)) == 1:
            return whole_row(sources[0].row, walk.budget)
    return CONSTANT if folded in _BARE_FUNCTIONS else _unknown_column(walk, name)


def _sources_named(walk: Walk, parts: tuple[str, ...], level: Scope) -> list[Source]:
    sources = level.sources
    walk.budget.spend(1 + len(sources) // 4)
    if len(parts) == 1:
        return [sources[n] for n in matching(parts[0], [source.name for source in sources])]
    if as_written := [source for source in sources if source.written[-len(parts) :] == parts]:
        return as_written
    candidates = walk.find_table(parts)
    return [source for source in sources if source.written and source.relation in candidates]


def _metric_table(walk: Walk, parts: tuple[str, ...], scope: Scope) -> Row:
    """A metric names a table of the model, whatever the view's FROM calls it."""
    candidates = walk.find_table(parts)
    for level in scope.outwards():
        for source in _sources_named(walk, parts, level):
            if source.relation is None:  # a CTE or subquery stands in for the table
                return source.row
        read = {source.relation for source in level.sources}
        if in_from := [relation for relation in candidates if relation in read]:
            return walk.table(parts, in_from).row
    return walk.table(parts, candidates).row


def _unknown_column(walk: Walk, name: exp.Expr) -> Value:
    return walk.unresolved(
        f"{_describe(name)} is not a known column there. Declare it on its table, or correct it."
    )


def _describe(name: exp.Expr) -> str:
    # A quoted name may be a literal in the wrong quotes.
    if isinstance(name, exp.Identifier) and not name.quoted:
        return f"Column {fold(name)!r}{place(name)}"
    return f"The quoted name{place(name)}"
