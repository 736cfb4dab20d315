"""The columns that a function returns when it stands in FROM."""

from collections.abc import Sequence

from sqlglot import exp
from sqlglot.parsers.postgres import PostgresParser

from provisa_dagster.lineage.expressions import value_of
from provisa_dagster.lineage.naming import fold, function_name, unqualified
from provisa_dagster.lineage.scope import Scope, Walk
from provisa_dagster.lineage.values import CONSTANT, Field, Row, Value, blend


def _json_and_jsonb(*names: str) -> set[str]:
    return {f"{prefix}_{name}" for prefix in ("json", "jsonb") for name in names}


NAMED_COLUMNS = {
    **dict.fromkeys(_json_and_jsonb("each", "each_text"), ("key", "value")),
    **dict.fromkeys(_json_and_jsonb("array_elements", "array_elements_text"), ("value",)),
    "each": ("key", "value"),
}
# Their columns depend on a type or a column list, but all come from the arguments.
_RECORDS = _json_and_jsonb("to_record", "to_recordset", "populate_record", "populate_recordset")
_ONE_COLUMN = {
    *_json_and_jsonb("object_keys", "array_length", "build_array", "build_object", "extract_path"),
    *("age", "array_to_string", "date_part", "generate_subscripts", "jsonb_path_query"),
    *("jsonb_path_query_array", "jsonb_path_query_first", "plainto_tsquery", "regexp_match"),
    *("regexp_matches", "regexp_split_to_array", "regexp_split_to_table", "row_to_json", "skeys"),
    *("string_to_table", "svals", "to_json", "to_jsonb", "to_tsquery", "to_tsvector"),
    *("phraseto_tsquery", "websearch_to_tsquery"),
    *(name.lower() for name in PostgresParser.FUNCTIONS if not name.startswith("READ_")),
}


def function_source(
    walk: Walk, item: exp.Expr, alias: exp.TableAlias | None, scope: Scope
) -> tuple[str, Row]:
    """The default name and the columns of a call, or of ROWS FROM, before any renaming."""
    members = item.args.get("rows_from") or [item]
    calls = [_call(member) for member in members]
    default = "unnest" if isinstance(calls[0], exp.Unnest) else function_name(calls[0]) or ""
    ordinality = item.args.get("ordinality") or calls[0].args.get("offset")
    row: list[Field] = []
    for member, call in zip(members, calls, strict=True):
        own_alias = alias if len(members) == 1 and not member.alias_column_names else None
        own_alias = own_alias or member.args.get("alias")
        row += _columns(walk, call, own_alias, bool(item.args.get("ordinality")), scope)
    for column in row:  # the arguments decide how many rows the join makes
        walk.influence(column.value)
    if ordinality:
        # sqlglot moves the last name of unnest's alias list here.
        name = fold(ordinality) if isinstance(ordinality, exp.Identifier) else "ordinality"
        row.append(Field(name, CONSTANT))
    return default, tuple(row)


def _call(member: exp.Expr) -> exp.Expr:
    return unqualified(member.this if isinstance(member, exp.Table | exp.Lateral) else member)


def _columns(
    walk: Walk, call: exp.Expr, alias: exp.TableAlias | None, numbered: bool, scope: Scope
) -> Sequence[Field]:
    name = "unnest" if isinstance(call, exp.Unnest) else function_name(call)
    listed = alias.columns if alias else []
    if isinstance(call, exp.XMLTable | exp.JSONTable):
        return _document_columns(walk, call, scope)
    if name == "unnest":
        values = [_unnested(walk, array, scope) for array in call.expressions]
        if len(values) == 1 and len(listed) > 1 + numbered:  # an array of records
            values = [_record_field(walk, values[0])] * (len(listed) - numbered)
        if len(values) != 1:
            return [Field(name, value) for value in values]
        value = values[0]
    else:
        value = value_of(walk, call, scope)
    if name in NAMED_COLUMNS:
        return [Field(column, value) for column in NAMED_COLUMNS[name]]
    if name in _RECORDS:
        defined = [column for column in listed if isinstance(column, exp.ColumnDef)]
        return [Field(fold(column.this), value) for column in defined] or [Field(None, value)]
    if name in _ONE_COLUMN or not isinstance(call, exp.Anonymous):
        return [Field(fold(alias.this) if alias and alias.this else name or "?column?", value)]
    return walk.gap(
        f"What function {name!r} in FROM reads and returns is unknown. Select from its tables."
    )


def _unnested(walk: Walk, array: exp.Expr, scope: Scope) -> Value:
    return blend([(value_of(walk, array, scope), frozenset({"UNNEST"}))], walk.budget)


def _record_field(walk: Walk, array: Value) -> Value:
    if array.holds_row:
        return walk.unresolved("An array of whole rows is unnested. Select the columns themselves.")
    return array


def _document_columns(walk: Walk, call: exp.Expr, scope: Scope) -> list[Field]:
    """XMLTABLE and JSON_TABLE define their columns inside the call."""
    value = value_of(walk, call, scope)
    return [
        Field(fold(column.this), CONSTANT if column.args.get("ordinality") else value)
        for column in call.find_all(exp.ColumnDef, exp.JSONColumnDef, bfs=False)
        if column.this
    ]
