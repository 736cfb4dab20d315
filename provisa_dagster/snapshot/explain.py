"""Whether one table or column is published, and which rule decides. For the operator alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from provisa_dagster.model.access import Verdict
from provisa_dagster.model.types import Column, Model, Part, Table
from provisa_dagster.names import mentions
from provisa_dagster.problems import BadInput, nearest
from provisa_dagster.snapshot.build import build_snapshot
from provisa_dagster.snapshot.scope import Scope
from provisa_dagster.snapshot.types import Signal
from provisa_dagster.snapshot.views import tracer_of
from provisa_dagster.snapshot.withheld import Cause

_TABLE_REASONS = {
    Cause.DRAFT: "The table is a draft, which no role reads. To publish it, remove `draft: true`.",
    Cause.NO_PRODUCT: "The table is in no data product. To publish it, give it a `product_id`.",
    Cause.OTHER_DOMAIN: "The table is in the domain '{domain}', which the catalog does not serve. "
    "To publish it, add that domain to the catalog's `domains`.",
    Cause.OUT_OF_REACH: "Role '{role}' does not reach the table's domain, '{domain}'. To publish "
    "it, add that domain to the role's `domain_access`, or give a column `scope: public`.",
    Cause.NOT_GRANTED: "No column of the table is granted to role '{role}'. To publish it, add "
    "the role to a column's `visible_to`.",
    Cause.NAMES_WITHHELD: "The table holds results about a table that is withheld from role "
    "'{role}'. It is published when that one is.",
    Cause.NOTHING_PUBLISHED: "Each column that role '{role}' is served is a parameter or is "
    "tagged technical. To publish the table, grant the role another column, or remove that tag.",
}
_COLUMN_REASONS = {
    Cause.PARAMETER: "The column is a parameter of the call to the source, and is never published.",
    Cause.TECHNICAL: "The column is tagged technical. To publish it, remove that tag assignment.",
    Cause.NOT_GRANTED: "Role '{role}' is not served the column: {verdict}. To publish it, add the "
    "role to its `visible_to`.",
    Cause.OUT_OF_REACH: "Role '{role}' is not served the column: {verdict}. To publish it, add "
    "'{domain}' to the role's `domain_access`, or give the column `scope: public`.",
}


@dataclass(frozen=True, slots=True)
class Explanation:
    asset: str
    published: bool
    reasons: tuple[str, ...]
    signals: tuple[Signal, ...]


def explain(
    model: Model,
    role: str,
    domains: Sequence[str],
    name: str,
    *,
    today: date,
    every_table: bool = False,
) -> Explanation:
    """`name` is `TABLE` or `TABLE.COLUMN`, with the table named as a relationship may name it."""
    scope = Scope(model, role, domains, every_table=every_table)
    table, column = _find(model, name)
    scoped = build_snapshot(model, role, domains, today=today, every_table=every_table)
    cause = scoped.withheld.get(mentions.table(table.name))
    if cause is None:
        reasons = list(_about_published(scope, table) if column is None else ())
    else:
        reasons = [_TABLE_REASONS[cause].format(role=role, domain=table.domain)]
    if column is not None:
        reasons += _about_column(scope, table, column)
    if table.is_view:
        reasons += [f"Lineage: {problem}" for problem in tracer_of(model).lineage(table).problems]
    column_name = column.name if column else None
    published = scope.publishes(table.name, [column_name])
    signals = scoped.snapshot.signals_by_table.get(table.name, []) if published else []
    return Explanation(
        _asset(table, column),
        published,
        tuple(reasons),
        tuple(each for each in signals if column is None or each.column in (None, column_name)),
    )


def _about_published(scope: Scope, table: Table) -> Iterator[str]:
    home = f"in the data product '{table.product}'" if table.product else "marked `data_product`"
    home = home if table.exported else "in no data product, which this target does not need"
    yield f"The table is {home}, and the catalog serves its domain, '{table.domain}'."
    shown = scope.published[table.name]
    yield f"As role '{scope.role}', {len(shown)} of {len(table.columns)} columns are published."
    for column in table.columns:
        if cause := scope.column_cause(table, column):
            yield f"Column '{column.name}' is withheld: {cause}."


def _about_column(scope: Scope, table: Table, column: Column) -> Iterator[str]:
    access, role = scope.access, scope.role
    verdict = access.verdict(role, table, column)
    if verdict is Verdict.DRAFT:
        return
    if cause := scope.column_cause(table, column):
        yield _COLUMN_REASONS[cause].format(role=role, domain=table.domain, verdict=verdict.value)
        return
    yield f"Role '{role}' is served the column: {verdict.value}."
    if access.is_masked(role, column):
        yield "Its values are masked for the role. A catalog learns that, but never the mask."
    served = set(_paths(access.served_parts(role, column.parts)))
    if hidden := [path for path in _paths(column.parts) if path not in served]:
        yield f"These parts of it are not granted to the role, and withheld: {', '.join(hidden)}."


def _paths(parts: tuple[Part, ...]) -> Iterator[str]:
    for part in parts:
        yield part.name
        yield from (f"{part.name}.{path}" for path in _paths(part.parts))


def _find(model: Model, name: str) -> tuple[Table, Column | None]:
    # Any name may hold a dot, so each dot is tried as the one before the column.
    splits = [(name[:at], name[at + 1 :]) for at, char in enumerate(name) if char == "."]
    wanted = [(table, rest) for start, rest in splits for table in model.table_index.named(start)]
    found: list[tuple[Table, Column | None]] = [(t, None) for t in model.table_index.named(name)]
    found += [(table, column) for table, rest in wanted for column in _columns_named(table, rest)]
    if len(found) == 1:
        return found[0]
    if found:
        candidates = ", ".join(sorted(_asset(*each) for each in found))
        raise BadInput(f"'{name}' is ambiguous. Name one of: {candidates}.")
    if wanted:
        table, rest = wanted[-1]
        columns = [column.name for column in table.columns]
        hint = nearest(rest, columns) or f" Its columns are {', '.join(columns)}."
        raise BadInput(f"Table {table.name} has no column '{rest}'.{hint}")
    known = {each for t in model.tables.values() for each in (t.business_name, t.table, t.name)}
    hints = (nearest(each, known) for each in (name, name.rpartition(".")[0]))
    raise BadInput(f"The model has no table or column '{name}'.{next(filter(None, hints), '')}")


def _columns_named(table: Table, name: str) -> list[Column]:
    exact = [column for column in table.columns if column.name == name]
    return exact or [
        column
        for column in table.columns
        if name.casefold() in (column.name.casefold(), (column.alias or column.name).casefold())
    ]


def _asset(table: Table, column: Column | None) -> str:
    return table.name if column is None else f"{table.name}.{column.name}"
