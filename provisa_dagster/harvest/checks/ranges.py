"""The columns whose minimum, maximum and mean may be kept, and purging those of all others."""

from collections.abc import Collection, Mapping

from provisa_dagster.model.types import Column, Model, Table
from provisa_dagster.orgs.effective import Effective
from provisa_dagster.snapshot.views import tracer_of
from provisa_dagster.store.checks.profiles import Profile, Profiles, drop_ranges, ranged_columns
from provisa_dagster.store.readback.classifications import sensitive_columns
from provisa_dagster.store.store import Store


class OpenColumns:
    """Approved, and neither masked, restricted nor sensitive; nor made from a column that is."""

    def __init__(self, model: Model, called_sensitive: Mapping[str, Collection[str]]) -> None:
        self._model = model
        self._sensitive = {
            (each.target, each.column)
            for each in model.assignments
            if each.tag in model.tags and model.tags[each.tag].sensitive
        } | {(table, column) for table, columns in called_sensitive.items() for column in columns}
        self._known: dict[str, frozenset[str]] = {}

    def of(self, name: str) -> frozenset[str]:
        if name not in self._known:
            self._known[name] = frozenset()  # what a view finds that reads itself
            if (table := self._model.tables.get(name)) and self._is_open(table):
                columns = (each for each in table.columns if self._allows(table, each))
                self._known[name] = frozenset(each.name for each in columns)
        return self._known[name]

    def _is_open(self, table: Table) -> bool:
        tagged = {(table.name, None), (table.source, None), (table.product, None)}
        return not table.draft and not tagged & self._sensitive

    def _allows(self, table: Table, column: Column) -> bool:
        if (
            column.scope == "restricted"
            or any(mask.type for mask in column.masks)
            or (table.name, column.name) in self._sensitive
        ):
            return False
        if not table.is_view:
            return True
        origins = tracer_of(self._model).lineage(table).origins.get(column.name)
        return origins is not None and all(each.column in self.of(each.table) for each in origins)


def open_columns(store: Store, effective: Effective) -> OpenColumns:
    return OpenColumns(effective.model, sensitive_columns(store, effective.org))


def purge_ranges(store: Store, effective: Effective) -> int:
    """Returns how many columns lost theirs."""
    allowed = open_columns(store, effective)
    closed = [
        (connection, table, column)
        for connection, table, column in ranged_columns(store, effective.org)
        if connection not in effective.settings.connections or column not in allowed.of(table)
    ]
    drop_ranges(store, effective.org, closed)
    return len(closed)


def profile_history(
    store: Store, effective: Effective, connection: str, table: str, limit: int
) -> list[Profile]:
    """The way to read ranges: it first purges those that may no longer be kept."""
    purge_ranges(store, effective)
    return Profiles(store, effective.org, connection).history(table, limit)
