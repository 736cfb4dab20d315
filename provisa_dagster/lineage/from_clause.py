"""FROM: tables, subqueries and functions, their aliases, and the joins between them."""

from collections.abc import Iterable, Sequence

from sqlglot import exp

from provisa_dagster.lineage.expressions import QUERIES, influence
from provisa_dagster.lineage.limits import Untraceable
from provisa_dagster.lineage.naming import fold
from provisa_dagster.lineage.references import field_value
from provisa_dagster.lineage.scope import Scope, Source, Walk
from provisa_dagster.lineage.table_functions import function_source
from provisa_dagster.lineage.values import Field, Row, Value, blend, first_gap, matching, positions

_JOIN_WORDS = ("on", "using", "kind", "side", "method")
_COALESCE = frozenset({"COALESCE"})


def from_scope(
    walk: Walk, first: exp.Expr, joins: Iterable[exp.Join], before: Scope, outer: Scope
) -> Scope:
    """The scope that a list of FROM items makes. LATERAL items also see those in `before`."""
    listed = Scope(outer)
    current = _item(walk, first, before, outer)
    for join in joins:
        earlier = _beside(walk, listed, current)
        right = _item(walk, join.this, _beside(walk, before, earlier), outer)
        right = _nested_joins(walk, join.this, right, _beside(walk, before, earlier), outer)
        if any(join.args.get(word) for word in _JOIN_WORDS):
            current = _join(walk, join, current, right)
        else:  # a comma binds more loosely than JOIN
            listed, current = earlier, right
    return _beside(walk, listed, current)


def renamed(walk: Walk, row: Row, alias: exp.TableAlias | None) -> Row:
    """Apply an alias's column list, which renames the first columns by position."""
    if not alias or not alias.columns:
        return row
    walk.budget.spend(len(row) + len(alias.columns))
    names = [fold(c.this if isinstance(c, exp.ColumnDef) else c) for c in alias.columns]
    known = first_gap(row)
    named = tuple(Field(name, old.value) for name, old in zip(names, row[:known], strict=False))
    if len(names) <= known:
        return named + row[len(names) :]
    if known == len(row):
        unknown = walk.unresolved(
            f"The column list of {alias.name!r} has {len(names)} names for {known} columns. "
            "Shorten it, or declare the missing columns."
        )
        return tuple(Field(name, unknown) for name in names)
    gap = row[known]
    if not gap.value.problem and known + 1 < len(row):
        gap = walk.gap(f"The columns of {alias.name!r} are unknown. List them with types.")[0]
    return (*named, *(Field(name, gap.value) for name in names[known:]), gap)


def _beside(walk: Walk, left: Scope, right: Scope) -> Scope:
    if not left.sources:
        return right
    walk.budget.spend(1 + (len(left.row) + len(right.row) + len(left.sources)) // 8)
    return Scope(left.parent, left.sources + right.sources, left.row + right.row)


def _nested_joins(walk: Walk, node: exp.Expr, left: Scope, before: Scope, outer: Scope) -> Scope:
    """Inside parentheses, and in `a JOIN b JOIN c ON .. ON ..`, joins hang on their first item."""
    for join in node.args.get("joins") or ():
        visible = _beside(walk, before, left)
        right = _nested_joins(
            walk, join.this, _item(walk, join.this, visible, outer), visible, outer
        )
        left = _join(walk, join, left, right)
    return left


def _item(walk: Walk, node: exp.Expr, before: Scope, outer: Scope) -> Scope:
    if node.args.get("pivots"):
        raise Untraceable("PIVOT and UNPIVOT are not PostgreSQL. Use CASE or FILTER.")
    alias = node.args.get("alias")
    inner = node.this
    if isinstance(node, exp.Table) and isinstance(inner, exp.Unnest | exp.Lateral):
        [source] = _item(walk, inner, before, outer).sources  # wrapped to carry joins
    elif isinstance(node, exp.Subquery) and _is_join(inner):
        joined = _nested_joins(walk, inner, _item(walk, inner, before, outer), before, outer)
        if not alias:
            return joined
        source = Source(None, joined.row)
    elif isinstance(node, QUERIES):
        source = Source(None, walk.query_row(walk, node, outer))
    elif isinstance(inner, QUERIES):
        sees = before if isinstance(node, exp.Lateral) else outer
        source = Source(None, walk.query_row(walk, inner, sees))
    elif isinstance(node, exp.Table) and isinstance(inner, exp.Identifier):
        source = _named_table(walk, node, outer)
    elif isinstance(node, exp.Unnest) or node.args.get("rows_from") or _is_call(inner):
        source = Source(*function_source(walk, node, alias, before))
    else:
        source = Source(None, walk.gap("A FROM item is no table, query or function. Correct it."))
    if alias:
        name = fold(alias.this) if alias.this else source.name
        source = Source(name, renamed(walk, source.row, alias), source.relation)
    return Scope(outer, (source,), source.row)


def _is_call(node: exp.Expr | None) -> bool:
    return isinstance(node.expression if isinstance(node, exp.Dot) else node, exp.Func)


def _is_join(node: exp.Expr) -> bool:
    """Whether parentheses in FROM hold FROM items, and not a query."""
    while isinstance(node, exp.Subquery) and not node.args.get("joins") and not node.alias:
        node = node.this
    if isinstance(node, exp.Values):
        return bool(node.args.get("joins") or node.alias)
    return not isinstance(node, exp.Select | exp.SetOperation)


def _named_table(walk: Walk, node: exp.Table, scope: Scope) -> Source:
    parts = tuple(fold(part) for part in node.parts)
    if len(parts) == 1:
        for level in scope.outwards():
            if level.ctes and parts[0] in level.ctes:
                return Source(parts[0], level.ctes[parts[0]]())
    return walk.table(parts, walk.find_table(parts))


def _join(walk: Walk, join: exp.Join, left: Scope, right: Scope) -> Scope:
    joined = _beside(walk, left, right)
    if condition := join.args.get("on"):
        influence(walk, [condition], joined)
    keys: Sequence[exp.Expr] = join.args.get("using") or ()
    if join.method == "NATURAL":
        walk.budget.spend(len(left.row) * (1 + len(right.row) // 8))
        if first_gap(joined.row) < len(joined.row):
            unknown = walk.gap("A NATURAL JOIN has a side with unknown columns. Join with ON.")
            return Scope(joined.parent, joined.sources, unknown)
        theirs = [column.name for column in right.row]
        keys = [
            exp.Identifier(this=name, quoted=True)
            for name, _ in left.row
            if name and matching(name, theirs)
        ]
    if not keys:
        return joined
    row = _merge_keys(walk, keys, join.side, left.row, right.row)
    alias = join.args.get("alias")
    named_keys = (Source(fold(alias), row[: len(keys)]),) if alias else ()
    return Scope(joined.parent, joined.sources + named_keys, row)


def _merge_keys(walk: Walk, keys: Sequence[exp.Expr], side: str, left: Row, right: Row) -> Row:
    """Each key once, then the other columns of the left, then those of the right."""
    merged = []
    on_left: set[int] = set()
    on_right: set[int] = set()
    for key in keys:
        found = positions(fold(key), left, walk.budget)
        on_left.update(found)
        on_right.update(positions(fold(key), right, walk.budget))
        value = _key_value(walk, side, field_value(walk, key, left), field_value(walk, key, right))
        merged.append(Field(left[found[0]].name if found else fold(key), value))
    walk.budget.spend(len(left) + len(right))
    merged += [column for n, column in enumerate(left) if n not in on_left]
    merged += [column for n, column in enumerate(right) if n not in on_right]
    return tuple(merged)


def _key_value(walk: Walk, side: str, left: Value, right: Value) -> Value:
    walk.influence(left)
    walk.influence(right)
    if side == "FULL":
        return blend([(left, _COALESCE), (right, _COALESCE)], walk.budget)
    return right if side == "RIGHT" else left
