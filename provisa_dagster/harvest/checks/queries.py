"""The one query of each check. It gives one number, and never a row of the table."""

import re
from collections.abc import Sequence

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers
from sqlglot.optimizer.scope import traverse_scope

from provisa_dagster.connectors.found import FoundColumn
from provisa_dagster.connectors.protocol import Session
from provisa_dagster.harvest.checks.column_types import is_number
from provisa_dagster.harvest.checks.plan import Check
from provisa_dagster.harvest.checks.tables import Tables, Unfit
from provisa_dagster.orgs.check_query import parse_query
from provisa_dagster.orgs.check_settings import DataTest

_NUMERAL = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)


def query_of(check: Check, tables: Tables, session: Session) -> exp.Query:
    """It counts the failures; for freshness, it gives the newest value in seconds since 1970."""
    if check.unfit or check.table is None:
        raise Unfit(check.unfit)
    test = check.rule if isinstance(check.rule, DataTest) else None
    if test and test.sql:
        return _counted(_custom(test.sql, tables, session))
    table = exp.alias_(session.table(check.table), "checked", table=True)
    columns = _columns(check.columns, "checked")
    if check.kind == "freshness":
        return exp.select(_newest(check.columns[0], columns[0])).from_(table)
    nulls = [each.is_(exp.null()) for each in columns]
    rows = exp.select(exp.Literal.number(1).as_("one")).from_(table)
    if check.kind == "not_null":
        return _counted(rows.where(exp.or_(*nulls)))
    rows = rows.where(*(each.not_() for each in nulls))
    if check.parent:
        parent = exp.alias_(session.table(check.parent), "parent", table=True)
        pairs = zip(_columns(check.parent_columns, "parent"), columns, strict=True)
        match = exp.select("1").from_(parent).where(*(theirs.eq(ours) for theirs, ours in pairs))
        return _counted(rows.where(exp.Exists(this=match).not_()))
    if test and test.values:
        return _counted(rows.where(_accepted(check.columns[0], columns[0], test.values).not_()))
    return _counted(rows.group_by(*columns).having(count_rows() > 1))


def count_rows() -> exp.Count:
    return exp.Count(this=exp.Star())


def _counted(failing: exp.Query) -> exp.Query:
    return exp.select(count_rows().as_("failures")).from_(failing.subquery("failing"))


def _columns(columns: Sequence[FoundColumn], table: str) -> list[exp.Column]:
    return [exp.column(each.name, table, quoted=True) for each in columns]


def _accepted(found: FoundColumn, column: exp.Column, values: Sequence[str]) -> exp.In:
    if not is_number(found):
        return exp.cast(column, "text").isin(*map(exp.Literal.string, values))
    if not all(map(_NUMERAL.fullmatch, values)):
        raise Unfit(f"'{found.name}' holds numbers, and one of `values` is not a number")
    # A float of four bytes equals 0.1 only if that is rounded to four bytes too.
    is_single = found.type.lower() in ("real", "float")
    numbers = (exp.Literal(this=each, is_string=False) for each in values)
    return column.isin(*(exp.cast(each, "float") if is_single else each for each in numbers))


def _newest(found: FoundColumn, column: exp.Column) -> exp.Expr:
    if is_number(found):
        raise Unfit(f"'{found.name}' holds numbers; name a date or a timestamp")
    is_time = found.type.lower().startswith("timestamp")
    newest = exp.Max(this=column if is_time else exp.cast(column, "timestamptz"))
    return exp.Extract(this=exp.var("EPOCH"), expression=newest).as_("newest")


def _custom(sql: str, tables: Tables, session: Session) -> exp.Query:
    """It may read only harvested tables, which get the names that the session has for them."""
    query = normalize_identifiers(parse_query(sql), dialect="postgres")
    try:
        own = {
            id(table)
            for scope in traverse_scope(query)
            for table in scope.tables
            if not table.db and table.name in scope.cte_sources
        }
    except SqlglotError:
        raise Unfit(
            "the SQL's tables cannot be told apart; give each an alias of its own"
        ) from None
    for table in list(query.find_all(exp.Table)):
        if id(table) in own or isinstance(table.this, exp.Func | exp.Table | exp.Subquery | None):
            continue
        known = session.table(tables.named(".".join(part.name for part in table.parts)))
        if not table.alias:
            table.set("alias", exp.TableAlias(this=exp.to_identifier(table.name, quoted=True)))
        for part in ("this", "db", "catalog"):
            table.set(part, known.args.get(part))
    for column in query.find_all(exp.Column):
        column.set("db", None)
        column.set("catalog", None)
    return query
