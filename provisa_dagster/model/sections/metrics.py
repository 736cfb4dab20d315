"""`metrics`, and the views that are made of them."""

from collections.abc import Mapping

from provisa_dagster.model.sections.entry import Entry
from provisa_dagster.model.sections.roles import Roles
from provisa_dagster.model.types import Metric, ViewMetrics


def read_metrics(top: Entry, roles: Roles) -> dict[str, Metric]:
    return {
        name: Metric(
            name,
            expression=entry.sql("expression") or entry.required("expression"),
            description=entry.text("description") or "",
            visible_to=roles.grants(entry, "visible_to"),
        )
        for name, entry in top.identified("metrics", "metric", by="name")
    }


def read_view_metrics(table: Entry, metrics: Mapping[str, Metric]) -> ViewMetrics | None:
    if table.raw("view_metrics") is None:
        return None
    entry = table.section("view_metrics")
    names = dict(entry.indexed_names("metrics", required=True))
    for key, name in names.items():
        entry.known(key, name, "metric", metrics)
    if isinstance(entry.raw("filters"), str):
        filters = tuple(filter(None, [entry.sql("filters")]))
    else:
        filters = entry.names("filters")
    return ViewMetrics(tuple(names.values()), entry.names("dimensions", required=True), filters)
