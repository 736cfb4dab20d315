"""`dq_contract`: the checks of a Soda contract or a Great Expectations suite."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from provisa_dagster.model.sections.entry import Entry
from provisa_dagster.model.sections.lookup import Lookup, find_column, the_one
from provisa_dagster.model.sections.results import CHECKERS
from provisa_dagster.model.syntax.faults import Unreadable
from provisa_dagster.model.syntax.scalars import as_json
from provisa_dagster.model.syntax.text import Text
from provisa_dagster.model.types import Check, Source, Table
from provisa_dagster.names.tables import dataset_path

_KEY = "dq_contract"


@dataclass(frozen=True, slots=True)
class _Written:
    type: str
    column: str | None
    severity: str
    body: Mapping[str, Any]
    context: Mapping[str, Any]


def link_results(
    declared: list[tuple[Table, Entry]], sources: Mapping[str, Source], org: str
) -> tuple[dict[str, Table], tuple[Check, ...]]:
    """Every table, with results tied to what they observe, and the checks of all contracts."""
    tables = {table.name: table for table, _ in declared}
    lookup = Lookup(dict(tables), org)
    checks: list[Check] = []
    for table, entry in declared:
        checker = sources[table.source].type if table.source in sources else ""
        if checker in CHECKERS:
            tables[table.name] = _with_contract(table, entry, checker, lookup, checks)
        elif entry.data.get("profile_of"):
            profiled = lookup.table(entry, "profile_of", entry.fail)
            tables[table.name] = replace(table, observes=profiled.name if profiled else None)
    return tables, tuple(checks)


def _with_contract(
    results: Table, entry: Entry, checker: str, lookup: Lookup, checks: list[Check]
) -> Table:
    contract = _parsed(entry)
    if contract is None:
        return results
    soda = checker == "soda"
    written = list(_soda_checks(contract) if soda else _expectations(contract))
    observed = _observed(contract if soda else contract.section("meta"), lookup)
    if observed is None:
        return results
    for each in written:
        column = each.column and find_column(observed, each.column)
        if each.column and not column:
            message = f"A check on '{each.column}' is left out: {observed.name} has no such column."
            entry.warn(_KEY, message, results.name)
            continue
        checks.append(
            Check(
                table=observed.name,
                column=column,
                checker=checker,
                type=each.type,
                severity=each.severity,
                body=each.body,
                results_table=results.name,
                context=each.context,
            )
        )
    return replace(
        results, observes=observed.name, product=observed.product, exported=observed.exported
    )


def _parsed(entry: Entry) -> Entry | None:
    data = entry.raw(_KEY)
    if not data:
        entry.fail(_KEY, "A table on a checker source needs its contract here.")
        return None
    if isinstance(data, str):
        text = Text(data.encode())
        try:
            data = text.parse()
        except Unreadable as error:
            text.faults.append(error.fault)
        for fault in text.faults:
            where = f"Line {fault.line} of the contract: " if fault.line else ""
            entry.fail(_KEY, where + fault.message)
        if text.faults:
            return None
    return entry.child((_KEY,), data, "contract")


def _observed(holder: Entry, lookup: Lookup) -> Table | None:
    dataset = holder.required("dataset")
    candidates = lookup.index.observed(dataset)
    if dataset and not candidates:
        unknown = holder.reading.unknown(
            "dataset", dataset, map(dataset_path, lookup.tables.values())
        )
        holder.fail("dataset", f"{unknown} The form is provisa/<domain>/<table>.")
    return the_one(holder, "dataset", dataset, candidates)


def _soda_checks(contract: Entry) -> Iterator[_Written]:
    shared = _typed(contract, {k: v for k, v in contract.data.items() if k == "filter"})
    yield from _soda_list(contract, None, shared)
    for column in contract.entries("columns", "contract column"):
        own = {k: v for k, v in column.data.items() if k not in ("name", "checks", "data_type")}
        yield from _soda_list(column, column.required("name"), shared | _typed(column, own))


def _soda_list(holder: Entry, column: str | None, context: dict[str, Any]) -> Iterator[_Written]:
    for index, item in enumerate(holder.items("checks")):
        written = {item: None} if isinstance(item, str) else item
        if not isinstance(written, dict) or len(written) != 1:
            holder.fail(
                ("checks", index), "A check has one key, its type. Indent the rest below it."
            )
            continue
        [(check_type, body)] = written.items()
        if check := holder.child(("checks", index, check_type), body or {}, "check"):
            level = None
            if isinstance(check.raw("threshold"), dict):
                level = check.section("threshold").choice("level", ("fail", "warn"))
            yield _Written(check_type, column, level or "fail", _typed(check, check.data), context)


def _expectations(suite: Entry) -> Iterator[_Written]:
    for entry in suite.entries("expectations", "expectation"):
        check_type = entry.required(entry.spelling("type", "expectation_type"))
        kwargs = entry.section("kwargs")
        yield _Written(check_type, kwargs.text("column"), "fail", _typed(kwargs, kwargs.data), {})


def _typed(entry: Entry, data: Mapping[str, Any]) -> dict[str, Any]:
    return {key: entry.free_form((key,), value, as_json) for key, value in data.items()}
