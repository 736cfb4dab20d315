"""The columns of a query: SELECT, VALUES, or a set operation over them."""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from provisa_dagster.lineage.ctes import with_scope
from provisa_dagster.lineage.expressions import influence, value_of
from provisa_dagster.lineage.from_clause import from_scope
from provisa_dagster.lineage.limits import MAX_COLUMNS, Untraceable
from provisa_dagster.lineage.naming import fold, function_name, output_name
from provisa_dagster.lineage.parsing import place
from provisa_dagster.lineage.references import qualifier_row
from provisa_dagster.lineage.scope import Scope, Walk
from provisa_dagster.lineage.table_functions import NAMED_COLUMNS
from provisa_dagster.lineage.values import COPY, Field, Row, blend, first_gap, positions

_FILTERS = ("where", "having", "qualify", "windows", "limit", "offset")
_FOREIGN = ("into", "laterals", "pivots", "connect", "match", "prewhere", "by_name")
_KEY_LISTS = (
    exp.Group, exp.Order, exp.Ordered, exp.Distinct, exp.Rollup, exp.Cube, exp.GroupingSets,
    exp.Tuple, exp.Paren,
)  # fmt: skip


def query_row(walk: Walk, node: exp.Expr, outer: Scope) -> Row:
    return _query(walk, node, outer)[0]


def _query(walk: Walk, node: exp.Expr, outer: Scope) -> tuple[Row, Scope]:
    """The columns, and what an ORDER BY can see, even from outside the query's parentheses."""
    walk.budget.spend(20)
    if any(node.args.get(clause) for clause in _FOREIGN):
        raise Untraceable("The SQL has a clause that no PostgreSQL view can have. Remove it.")
    scope = with_scope(walk, node, outer)
    if isinstance(node, exp.Select):
        row, scope = _select(walk, node, scope)
    elif isinstance(node, exp.Subquery):
        row, scope = _query(walk, node.this, scope)
    elif isinstance(node, exp.SetOperation | exp.Values):
        row = (
            _values(walk, node, scope)
            if isinstance(node, exp.Values)
            else _set_operation(walk, node, scope)
        )
        scope = Scope(scope, row=row)
    else:
        raise Untraceable("The SQL is not a query. A view is one SELECT, VALUES or TABLE.")
    _clauses(walk, node, row, scope)
    return row, scope


def _select(walk: Walk, node: exp.Select, outer: Scope) -> tuple[Row, Scope]:
    scope = Scope(outer)
    if source := node.args.get("from_"):
        scope = from_scope(walk, source.this, node.args.get("joins") or (), scope, outer)
    columns: list[Field] = []
    for item in node.expressions:
        columns += _select_item(walk, item, scope)
        if len(columns) > MAX_COLUMNS:
            raise Untraceable(f"A SELECT has more than {MAX_COLUMNS:,} columns. Select fewer.")
    walk.budget.spend(len(columns))
    return tuple(columns), scope


def _select_item(walk: Walk, item: exp.Expr, scope: Scope) -> Sequence[Field]:
    bare = item.this if isinstance(item, exp.Alias) else item
    while isinstance(bare, exp.Paren):
        bare = bare.this
    star = bare.this if isinstance(bare, exp.Column) else bare.args.get("expression", bare)
    if not isinstance(star, exp.Star):
        value = value_of(walk, item, scope)
        return [Field(output_name(item, walk.subquery_names), value)]
    if any(star.args.values()):
        return walk.gap("PostgreSQL has no EXCEPT, REPLACE or RENAME after *. List the columns.")
    if isinstance(bare, exp.Column):
        return qualifier_row(walk, bare, scope)
    if bare is star:
        return scope.row if scope.sources else walk.gap("SELECT * has no FROM. Add one.")
    value = value_of(walk, bare.this, scope)
    if names := NAMED_COLUMNS.get(function_name(bare.this.unnest()) or ""):
        return [Field(name, value) for name in names]
    return value.fields or walk.gap("The fields of a value before .* are unknown. Name each one.")


def _clauses(walk: Walk, node: exp.Expr, row: Row, scope: Scope) -> None:
    """Everything that chooses or orders rows."""
    for clause in _FILTERS:
        if found := node.args.get(clause):
            influence(walk, found if isinstance(found, list) else [found], scope)
    distinct = node.args.get("distinct")
    if isinstance(distinct, exp.Distinct) and not distinct.args.get("on"):
        _influence_all(walk, row)
    for clause in ("group", "order", "distinct"):
        for key in _keys(node.args.get(clause)):
            _sort_or_group(walk, key, row, scope, inputs_first=clause == "group")


def _keys(node: object) -> Iterator[exp.Expr]:
    if isinstance(node, _KEY_LISTS):
        for child in node.iter_expressions():
            yield from _keys(child)
    elif isinstance(node, exp.Expr):
        yield node


def _sort_or_group(walk: Walk, key: exp.Expr, row: Row, scope: Scope, inputs_first: bool) -> None:
    """A key is an output's position or bare name, or else an expression over the inputs."""
    found: list[int] = []
    if isinstance(key, exp.Literal) and key.is_int:
        walk.budget.spend(1 + len(row) // 8)
        if not 0 < int(key.name) <= first_gap(row):
            walk.unresolved(f"The position{place(key)} is that of no known output. Correct it.")
            return
        found = [int(key.name) - 1]
    elif isinstance(key, exp.Column) and not key.table:
        name = fold(key.this)
        if not (inputs_first and positions(name, scope.row, walk.budget)):
            found = positions(name, row, walk.budget)
    if found:
        walk.influence(row[found[0]].value)
    else:
        influence(walk, [key], scope)


def _influence_all(walk: Walk, row: Row) -> None:
    for column in row:
        walk.influence(column.value)


def _values(walk: Walk, node: exp.Values, scope: Scope) -> Row:
    rows = [
        tuple(
            Field(f"column{n}", value_of(walk, cell, scope))
            for n, cell in enumerate(line.expressions, 1)
        )
        for line in node.expressions
    ]
    return _stacked(walk, rows)


def _set_operation(walk: Walk, node: exp.SetOperation, scope: Scope) -> Row:
    # A loop, not recursion: a chain of UNIONs is as deep as it is long.
    chain = [node]
    while isinstance(left := chain[-1].this, exp.SetOperation) and not left.args.get("with_"):
        chain.append(left)
    rows = [query_row(walk, left, scope)]
    compared = 0
    for link in reversed(chain):
        right = query_row(walk, link.expression, scope)
        if isinstance(link, exp.Except):
            _influence_all(walk, right)
        else:
            rows.append(right)
        if link.args.get("distinct") or not isinstance(link, exp.Union):
            compared = len(rows)
    for row in rows[:compared]:
        _influence_all(walk, row)
    return _stacked(walk, rows)


def _stacked(walk: Walk, rows: Sequence[Row]) -> Row:
    """Rows matched by position, under the names of the first."""
    first = rows[0]
    known = min(map(first_gap, rows))
    gaps = [column.value for row in rows for column in row if column.name is None]
    if not gaps and any(len(row) != known for row in rows):
        known = 0
        gaps.append(
            walk.unresolved(
                "The branches of a UNION, INTERSECT or VALUES differ in their number of columns. "
                "Make them equal, or declare the missing columns."
            )
        )
    stacked = [
        Field(first[n].name, blend(((row[n].value, COPY) for row in rows), walk.budget))
        for n in range(known)
    ]
    if gaps and known < len(first):
        cause = gaps[0]
        if not cause.problem:
            cause = walk.unresolved("A UNION has a branch of unknown width. List its columns.")
        stacked += [Field(column.name, cause) for column in first[known:]]
    return tuple(stacked)
