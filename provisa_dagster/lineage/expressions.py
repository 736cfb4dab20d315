"""The value of an expression: which columns flow into it, and which only influence it."""

from collections.abc import Iterable

from sqlglot import exp

from provisa_dagster.lineage.limits import Untraceable
from provisa_dagster.lineage.naming import function_name, transform_name, unqualified
from provisa_dagster.lineage.parsing import parse, place
from provisa_dagster.lineage.references import column_value, field_value
from provisa_dagster.lineage.scope import Scope, Walk
from provisa_dagster.lineage.values import CONSTANT, COPY, ROW, Field, Transforms, Value, blend

QUERIES = (exp.Select, exp.SetOperation, exp.Subquery, exp.Values)
_INERT = (exp.Literal, exp.Identifier, exp.DataType, exp.Star, exp.Var, exp.JSONPath)
# Only their first part is the value. The rest partitions, filters or sorts its rows.
_STEERED = (exp.Window, exp.Filter, exp.Order)
_COUNT = frozenset({"COUNT"})
_FIELD = frozenset({"FIELD"})


def value_of(walk: Walk, node: exp.Expr, scope: Scope) -> Value:
    node = _without_parentheses(node)
    if (value := _operand(walk, node, scope)) is not None:
        return value
    # A stack, not recursion: a + b + ... is as deep as it is long.
    parts: list[tuple[Value, Transforms]] = []
    pending = _inputs(walk, node, COPY, scope)
    while pending:
        node, transforms = pending.pop()
        if (value := _operand(walk, node, scope)) is not None:
            parts.append((value, transforms))
        else:
            pending += _inputs(walk, node, transforms, scope)
    return blend(parts, walk.budget)


def influence(walk: Walk, nodes: Iterable[exp.Expr], scope: Scope) -> None:
    for node in nodes:
        walk.influence(value_of(walk, node, scope))


def _without_parentheses(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.Paren | exp.Alias):
        node = node.this
    return node


def _inputs(
    walk: Walk, node: exp.Expr, transforms: Transforms, scope: Scope
) -> list[tuple[exp.Expr, Transforms]]:
    node = unqualified(node)
    children = list(node.iter_expressions(reverse=True))
    if (name := transform_name(node)) and name not in transforms:
        transforms |= {name}
    if node.args.get("negate"):
        transforms |= {"NOT"}
    if isinstance(node, _STEERED) and node.this:
        influence(walk, [child for child in children if child is not node.this], scope)
        children = [node.this]
    elif isinstance(node, exp.Collate):
        children = [node.this]
    walk.budget.spend(4 + len(children) + len(transforms))
    return [(child, transforms) for child in children]


def _operand(walk: Walk, node: exp.Expr, scope: Scope) -> Value | None:
    """The value of a node that is more than a blend of its children; else None."""
    if isinstance(node, exp.Column):
        return column_value(walk, node, scope)
    if isinstance(node, _INERT):
        return CONSTANT
    if isinstance(node, QUERIES):
        return _subquery(walk, node, scope)
    if isinstance(node, exp.Exists):
        value_of(walk, node.this, scope)
        return CONSTANT
    if isinstance(node, exp.Dot) and unqualified(node) is node:
        return _field(walk, node, scope)
    if isinstance(node, exp.Anonymous | exp.Tuple):
        special = _SPECIAL_CALLS.get(function_name(node) or "")
        return special(walk, node, scope) if special else None
    if isinstance(node, exp.Placeholder | exp.Parameter):
        return walk.unresolved("The SQL has a parameter, which a view cannot have. Remove it.")
    return None


def _subquery(walk: Walk, node: exp.Expr, scope: Scope) -> Value:
    row = walk.query_row(walk, node, scope)
    if row and row[0].name:
        walk.subquery_names[id(node)] = row[0].name
    if len(row) == 1:
        return row[0].value
    return blend(((column.value, COPY) for column in row), walk.budget)


def _field(walk: Walk, node: exp.Dot, scope: Scope) -> Value:
    """`(value).name`, and `(value).*` inside an expression."""
    value = value_of(walk, node.this, scope)
    if isinstance(node.expression, exp.Star):
        return value
    if value.fields is not None:
        return field_value(walk, node.expression, value.fields)
    if value.holds_row:
        return walk.unresolved(
            f"The field{place(node.expression)} is taken from a computed row. "
            "Select the column itself."
        )
    return blend([(value, _FIELD)], walk.budget)


def _row(walk: Walk, call: exp.Expr, scope: Scope) -> Value:
    values: list[Value] = []
    for part in call.expressions:
        value = value_of(walk, part, scope)
        expands = isinstance(part, exp.Column) and part.is_star
        values += [column.value for column in value.fields or ()] if expands else [value]
    packed = blend(((value, ROW) for value in values), walk.budget)
    fields = tuple(Field(f"f{n}", value) for n, value in enumerate(values, 1))
    return Value(packed.origins, packed.problem, None if packed.problem else fields, True)


def _count(walk: Walk, call: exp.Expr, scope: Scope) -> Value:
    """Counting whole rows reads none of their values."""
    values = [value_of(walk, argument, scope) for argument in call.expressions]
    return blend(((value, _COUNT) for value in values if value.fields is None), walk.budget)


def _metric(walk: Walk, call: exp.Expr, scope: Scope) -> Value:
    arguments = call.expressions
    name = arguments[0].name if len(arguments) == 1 and arguments[0].is_string else None
    if name is None or name not in walk.metrics:
        return walk.unresolved(
            f"The metric() call{place(call)} names no metric of the model. "
            "Give it one name from `metrics`, in single quotes."
        )
    if name in walk.open_metrics:
        return walk.unresolved(f"Metric {name!r} is defined in terms of itself. Break the cycle.")
    known = scope.metric_values
    if known is None:
        known = {}
        scope = Scope(scope, metric_values=known)
    if name not in known:
        walk.open_metrics.append(name)
        try:
            expression = parse(walk.metrics[name], walk.budget)
        except Untraceable as refusal:
            known[name] = walk.unresolved(str(refusal))
        else:
            known[name] = value_of(walk, expression, scope)
        walk.open_metrics.pop()
    return known[name]


_SPECIAL_CALLS = {"count": _count, "metric": _metric, "row": _row}
