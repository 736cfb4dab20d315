"""The view columns that would hand out what an approval holds back."""

from collections.abc import Iterator, Mapping

from provisa_dagster.harvest.promotion.entries import (
    AWAITING,
    Entry,
    awaited_columns,
    entries_of,
    is_set,
    tables_by_place,
)
from provisa_dagster.model.types import Model
from provisa_dagster.problems import Notice
from provisa_dagster.snapshot.views import tracer_of


def withhold_derived(
    data: Entry, model: Model, approved: Mapping[str, Entry], withheld: set[str]
) -> list[Notice]:
    """Adds to `withheld` each waiting column that reads a closed one and has no grants yet."""
    closed, warnings = {*withheld, *_granted_to_nobody(data)}, list[Notice]()
    for name, table in approved.items():
        if not (closed and (view := model.tables.get(name)) and view.is_view):
            continue
        if tracer_of(model).lineage(view).problems:
            message = "its SQL could not be traced in full, so it may show a withheld column"
            warnings.append(Notice(name, message))
        for column in awaited_columns(table):
            at, read = f"{name}.{column['name']}", _upstream(model, name, str(column["name"]))
            origin = next((each for each in read if each in closed), None)
            if origin and at not in withheld and not column.get("visible_to"):
                withheld.add(at)
                message = f"is withheld too, as it is made from {origin}; write grants to open it"
                warnings.append(Notice(at, message))
    return warnings


def _granted_to_nobody(data: Entry) -> Iterator[str]:
    for place, table in tables_by_place(data).items():
        for column in entries_of(table, "columns"):
            is_decided = not is_set(column, AWAITING)
            if is_decided and column.get("scope") == "restricted" and not column.get("visible_to"):
                yield ".".join((*place, str(column["name"])))


def _upstream(model: Model, table: str, column: str) -> Iterator[str]:
    """Through any number of views, the nearest first."""
    reached = [(table, column)]
    for view_name, output in reached:
        if (view := model.tables.get(view_name)) and view.is_view:
            for origin in tracer_of(model).lineage(view).origins.get(output, ()):
                if (origin.table, origin.column) not in reached:
                    reached.append((origin.table, origin.column))
                    yield f"{origin.table}.{origin.column}"
