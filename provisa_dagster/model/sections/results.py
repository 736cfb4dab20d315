"""Tables that hold results about another table: a checker's, or a profiler's."""

from dataclasses import replace

from provisa_dagster.model.sections.entry import Entry
from provisa_dagster.model.types import Column, Table
from provisa_dagster.names.spelling import underscored
from provisa_dagster.names.tables import dotted

CHECKERS = ("soda", "great_expectations")

_QUALITY_COLUMNS = {
    "scan_id": "varchar",
    "scan_time": "timestamp",
    "checker": "varchar",
    "checker_version": "varchar",
    "dataset": "varchar",
    "target_table": "varchar",
    "column_name": "varchar",
    "check_name": "varchar",
    "check_type": "varchar",
    "check_definition": "varchar",
    "outcome": "varchar",
    "metric_value": "double",
    "threshold": "varchar",
    "rows_tested": "bigint",
    "failed_rows": "bigint",
    "diagnostics": "jsonb",
}


def as_quality_results(table: Table, entry: Entry) -> Table:
    """A table on a checker source, with the name and the columns that the checker gives it."""
    if entry.raw("product_id") is not None:
        entry.fail("product_id", "Quality results join the observed table's product. Remove this.")
    entry.raw("dq_contract")
    suffix = f"_{underscored(table.source)}_dq"
    written = table.table.removesuffix(suffix)
    return replace(
        table,
        name=dotted(table.source, table.schema, written + suffix),
        table=written and written + suffix,
        alias=table.alias or written,
        columns=_fixed_columns(table.columns, entry),
        derived_tags=(*table.derived_tags, "data_quality"),
    )


def _fixed_columns(declared: tuple[Column, ...], entry: Entry) -> tuple[Column, ...]:
    if len({(frozenset(column.visible_to), column.scope) for column in declared}) != 1:
        entry.fail(
            "columns",
            "Quality results take one grant for all their columns. "
            "Declare at least one column, and give each the same visible_to and scope.",
        )
        return ()
    grant = declared[0]
    masks = {column.name: column.masks for column in declared}
    return tuple(
        Column(name, grant.visible_to, data_type, scope=grant.scope, masks=masks.get(name, ()))
        for name, data_type in _QUALITY_COLUMNS.items()
    )
