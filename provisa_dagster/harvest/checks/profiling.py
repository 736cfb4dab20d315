"""Profiles a table in one scan, and compares two profiles."""

import math
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import Literal

from sqlglot import exp

from provisa_dagster.connectors.found import FoundColumn, FoundTable
from provisa_dagster.harvest.checks.column_types import is_comparable, is_nested, is_number
from provisa_dagster.harvest.checks.queries import count_rows
from provisa_dagster.harvest.checks.testing import Source
from provisa_dagster.store.checks.profiles import Counts, Profile, Range

_MOST_NULL_POINTS = 10
_PLACE = "place"


def take_profile(table: FoundTable, source: Source, sample: int, open_: Collection[str]) -> Profile:
    """Minimum, maximum and mean are asked only of the numbers among the `open_` columns."""
    ranged = [each for each in table.columns if each.name in open_ and is_number(each)]
    counted, *measured = source.row(_query(table, source, sample, ranged))
    counts, values = iter(counted), iter(measured[0] if measured else ())
    rows = next(counts)
    return Profile(
        source.tables.name(table),
        datetime.now(UTC),
        rows,
        min(rows, sample),
        {
            each.name: Counts(rows - next(counts), None if is_nested(each) else next(counts))
            for each in table.columns
        },
        {each.name: Range(*(_finite(next(values)) for _ in range(3))) for each in ranged},
    )


def anomalies(before: Profile, now: Profile) -> Iterator[tuple[Literal["warn", "fail"], str]]:
    if now.rows * 2 < before.rows:
        yield "fail", f"the rows fell from {before.rows:,} to {now.rows:,}"
    if not (before.rows and now.rows):
        return  # an empty table says nothing of any one column
    for name in (each for each in now.columns if each in before.columns):
        was, nulls = before.columns[name].nulls, now.columns[name].nulls
        # In whole numbers, so that a rise of exactly ten points is never rounded into more.
        rise = 100 * (nulls * before.rows - was * now.rows)
        if nulls == now.rows and was < before.rows:
            yield "fail", f"{name} has no distinct value left"
        elif rise > _MOST_NULL_POINTS * before.rows * now.rows:
            shares = f"{before.null_percent(name):.1f}% to {now.null_percent(name):.1f}%"
            yield "warn", f"the nulls of {name} rose from {shares}"


def _query(table: FoundTable, source: Source, sample: int, ranged: list[FoundColumn]) -> exp.Select:
    """Only counting distinct values takes memory, so only that is held to the sample.

    The figures come as arrays, because PostgreSQL selects at most 1,664 expressions.
    """
    aliases = {each.name: f"c{index}" for index, each in enumerate(table.columns)}
    scan = exp.select(
        *(exp.column(name, quoted=True).as_(alias) for name, alias in aliases.items()),
        exp.Window(this=exp.RowNumber()).as_(_PLACE),
    ).from_(source.session.table(table))
    counts: list[exp.Expr] = [count_rows()]
    for each in table.columns:
        counts.append(exp.Count(this=exp.column(aliases[each.name])))
        if not is_nested(each):
            counts.append(_distinct(each, exp.column(aliases[each.name]), sample))
    values = [
        function(this=exp.cast(exp.column(aliases[each.name]), "double"))
        for each in ranged
        for function in (exp.Min, exp.Max, exp.Avg)
    ]
    arrays = {"counts": counts, "ranges": values}
    selected = (exp.Array(expressions=each).as_(name) for name, each in arrays.items() if each)
    return exp.select(*selected).from_(scan.subquery("scanned"))


def _distinct(found: FoundColumn, column: exp.Column, sample: int) -> exp.Expr:
    compared = column if is_comparable(found) else exp.cast(column, "text")
    count = exp.Count(this=exp.Distinct(expressions=[compared]))
    return exp.Filter(this=count, expression=exp.Where(this=exp.column(_PLACE) <= sample))


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None
