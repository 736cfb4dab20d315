"""Tables for Dagster's UI."""

from collections.abc import Sequence

import dagster as dg

_MOST_ROWS = 500


def table_of(columns: Sequence[str], rows: Sequence[Sequence[str | int]]) -> dg.TableMetadataValue:
    shown = list(rows[:_MOST_ROWS])
    if hidden := len(rows) - len(shown):
        shown.append([*[""] * (len(columns) - 1), f"… and {hidden:,} more"])
    return dg.MetadataValue.table(
        [dg.TableRecord(dict(zip(columns, row, strict=True))) for row in shown],
        dg.TableSchema([dg.TableColumn(name) for name in columns]),
    )
