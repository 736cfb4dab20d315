"""Names as PostgreSQL has them: identifiers, default output names, functions and operators."""

import string
from collections.abc import Mapping

from sqlglot import exp

_MAX_NAME_LENGTH = 63  # where PostgreSQL cuts a name
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)

# Constructs with keyword syntax that PostgreSQL treats as a call to the function named.
_KEYWORD_CALLS = {
    "array": "array", "attimezone": "timezone", "currentcatalog": "current_catalog",
    "currentdate": "current_date", "currentrole": "current_role",
    "currentschema": "current_schema", "currenttime": "current_time",
    "currenttimestamp": "current_timestamp", "currentuser": "current_user", "exists": "exists",
    "extract": "extract", "jsonobject": "json_object",
    "jsonobjectagg": "json_objectagg", "jsontable": "json_table", "jsonvalue": "json_value",
    "localtime": "localtime", "localtimestamp": "localtimestamp", "normalize": "normalize",
    "overlaps": "overlaps", "overlay": "overlay", "sessionuser": "session_user",
    "strposition": "position", "substring": "substring", "tuple": "row",
    "xmlelement": "xmlelement", "xmltable": "xmltable",
}  # fmt: skip
_OPERATORS = {
    "abs": "ABS", "add": "ADD", "adjacent": "ADJACENT", "all": "ALL", "and": "AND", "any": "ANY",
    "arraycontainedby": "CONTAINED_BY", "arraycontainsall": "CONTAINS",
    "arrayoverlaps": "OVERLAPS", "attimezone": "AT_TIME_ZONE", "between": "BETWEEN",
    "bitwiseand": "BITWISE_AND", "bitwiseleftshift": "SHIFT_LEFT", "bitwisenot": "BITWISE_NOT",
    "bitwiseor": "BITWISE_OR", "bitwiserightshift": "SHIFT_RIGHT", "bitwisexor": "BITWISE_XOR",
    "bracket": "SUBSCRIPT", "case": "CASE", "cast": "CAST", "cbrt": "CBRT", "collate": "COLLATE",
    "distance": "DISTANCE", "div": "DIVIDE", "dpipe": "CONCAT", "eq": "EQUAL", "gt": "GREATER",
    "gte": "GREATER_OR_EQUAL", "ilike": "ILIKE", "in": "IN", "is": "IS",
    "jsonbcontainsalltopkeys": "JSONB_EXISTS_ALL", "jsonbcontainsanytopkeys": "JSONB_EXISTS_ANY",
    "jsonbcontainstopkey": "JSONB_EXISTS", "jsonbdeleteatpath": "JSONB_DELETE_PATH",
    "jsonbextract": "JSON_EXTRACT_PATH", "jsonbextractscalar": "JSON_EXTRACT_PATH_TEXT",
    "jsonbpathexists": "JSONB_PATH_EXISTS", "jsonextract": "JSON_EXTRACT_PATH",
    "jsonextractscalar": "JSON_EXTRACT_PATH_TEXT", "like": "LIKE", "lt": "LESS",
    "lte": "LESS_OR_EQUAL", "matchagainst": "MATCH", "mod": "MOD", "mul": "MULTIPLY",
    "neg": "NEGATE", "neq": "NOT_EQUAL", "not": "NOT", "nullsafeeq": "IS_NOT_DISTINCT_FROM",
    "nullsafeneq": "IS_DISTINCT_FROM", "or": "OR", "pow": "POWER", "regexpilike": "REGEXP_LIKE",
    "regexplike": "REGEXP_LIKE", "similarto": "SIMILAR_TO", "sqrt": "SQRT",
    "startswith": "STARTS_WITH", "sub": "SUBTRACT", "trim": "TRIM", "trycast": "CAST",
}  # fmt: skip
_TYPE_NAMES = {
    "BIGINT": "int8", "BOOLEAN": "bool", "CHAR": "bpchar", "DECIMAL": "numeric",
    "DOUBLE": "float8", "FLOAT": "float4", "INT": "int4", "NCHAR": "bpchar", "SMALLINT": "int2",
    "VARBINARY": "bytea",
}  # fmt: skip
_TRIMS = {"LEADING": "ltrim", "TRAILING": "rtrim"}
# Syntax around a value that is no transform of its own, and leaves the default name alone.
_WRAPPERS = (
    exp.Paren, exp.Window, exp.Filter, exp.WithinGroup, exp.IgnoreNulls, exp.RespectNulls,
)  # fmt: skip


def fold(name: exp.Expr | str) -> str:
    """A quoted name is kept. In any other, PostgreSQL lowers the ASCII letters only."""
    if isinstance(name, exp.Expr):
        if name.args.get("quoted"):
            return name.name
        name = name.name
    return name.lower() if name.isascii() else name.translate(_ASCII_LOWER)


def unqualified(node: exp.Expr) -> exp.Expr:
    """The call in `schema.function(...)`; any other node as it is."""
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Func):
        return node.expression
    return node


def function_name(node: exp.Expr) -> str | None:
    if isinstance(node, exp.Anonymous):
        return fold(node.this)
    if isinstance(node, exp.Trim):
        return _TRIMS.get(node.text("position").upper(), "btrim")
    return _KEYWORD_CALLS.get(node.key)


def transform_name(node: exp.Expr) -> str | None:
    if isinstance(node, exp.WithinGroup):  # the sorted column is the aggregate's input
        node = unqualified(node.this)
    if name := _OPERATORS.get(node.key) or function_name(node):
        return name[:_MAX_NAME_LENGTH].upper()
    is_operator = isinstance(node, exp.Func | exp.Binary)
    if is_operator and not isinstance(node, exp.If | exp.Kwarg | exp.PropertyEQ | exp.Escape):
        return "OPERATOR"
    return None


def output_name(node: exp.Expr, subquery_names: Mapping[int, str]) -> str:
    """An alias, column or function names the output; failing that, the outermost cast or CASE."""
    fallback = None
    while True:
        node = unqualified(node)
        if isinstance(node, exp.Cast):
            fallback = fallback or _type_name(node.to)
        elif isinstance(node, exp.Case):
            fallback = fallback or "case"
            node = node.args.get("default") or exp.Null()
            continue
        elif not isinstance(node, (*_WRAPPERS, exp.Bracket, exp.Collate)):
            break
        node = node.this
    if isinstance(node, exp.Interval):
        fallback = fallback or "interval"
    return _own_name(node) or subquery_names.get(id(node)) or fallback or "?column?"


def _own_name(node: exp.Expr) -> str | None:
    if isinstance(node, exp.Alias):
        return fold(node.args["alias"])
    if isinstance(node, exp.Column):
        return fold(node.args["table"] if node.is_star else node.this)
    if isinstance(node, exp.Dot):
        return fold(node.expression)
    return function_name(node)


def _type_name(data_type: exp.Expr) -> str:
    while data_type.this is exp.DType.ARRAY and data_type.expressions:
        data_type = data_type.expressions[0]
    if kind := data_type.args.get("kind"):
        return fold(kind.expression if isinstance(kind, exp.Dot) else kind)
    if isinstance(data_type.this, exp.Interval):
        return "interval"
    name = data_type.this.name if isinstance(data_type.this, exp.DType) else data_type.name
    return _TYPE_NAMES.get(name, name.lower())
