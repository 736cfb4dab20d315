"""One extraction. Each catalog, schema and extra is read apart, and may fail on its own."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from itertools import groupby
from operator import itemgetter

from provisa_dagster.catalogs.unity_catalog.execution import Execution
from provisa_dagster.connectors.databricks import queries, rest
from provisa_dagster.connectors.databricks.queries import MOST_LINKS, Schema
from provisa_dagster.connectors.databricks.settings import EVERY_CATALOG, DatabricksSettings
from provisa_dagster.connectors.found import (
    Extraction,
    Flow,
    FoundColumn,
    FoundTable,
    Keys,
    Kind,
    Relation,
    Unreadable,
)
from provisa_dagster.connectors.key_rows import KeyRow, keys_by_table
from provisa_dagster.transport.failures import Refused
from provisa_dagster.transport.http import Http

_KINDS: dict[str, Kind] = {
    "VIEW": "view",
    "METRIC_VIEW": "view",
    "MATERIALIZED_VIEW": "materialized_view",
    "FOREIGN": "foreign_table",
}


class Sweep:
    """A refusal costs only the part refused. A warehouse that does not answer fails it all."""

    def __init__(self, http: Http, settings: DatabricksSettings) -> None:
        self._http, self._settings = http, settings
        self._run = Execution(http, settings.warehouse_id, settings).run
        self._tables: list[FoundTable] = []
        self._flows: list[Flow] = []
        self._unreadable: list[Unreadable] = []
        self._warnings: list[str] = []

    def extraction(self) -> Extraction:
        names = [name.lower() for name in self._settings.catalogs if name != EVERY_CATALOG]
        if EVERY_CATALOG in self._settings.catalogs:
            names += rest.catalogs(self._http)
        for catalog in dict.fromkeys(names):
            with self._unless_unreadable(catalog):
                self._read_catalog(catalog)
        if self._settings.external_lineage:
            with self._optional("external lineage"):
                for table in self._tables:
                    self._flows += rest.external_flows(self._http, table.relation)
        return Extraction(
            tuple(self._tables),
            tuple(dict.fromkeys(self._flows)),
            unreadable=tuple(self._unreadable),
            warnings=tuple(dict.fromkeys(self._warnings)),
        )

    def _read_catalog(self, catalog: str) -> None:
        wanted = {name.lower() for name in self._settings.schemas}
        for name, listed in groupby(self._run(queries.tables(catalog)), itemgetter(0)):
            if name in wanted or not wanted:
                with self._unless_unreadable(catalog, name):
                    self._read_schema(Schema(catalog, name), list(listed))

    def _read_schema(self, schema: Schema, listed: list[list[str]]) -> None:
        columns = defaultdict(list)
        for table, name, type_, nullable, comment in self._run(schema.columns()):
            columns[table].append(FoundColumn(name, type_, nullable != "NO", comment or None))
        views = {row[0]: row[1] for row in self._run(schema.views())}
        keys, usage = self._keys(schema), self._usage(schema)
        for _, name, type_, comment in listed:
            if name not in columns:
                why = "Databricks shows none of its columns to this user"
                self._unreadable.append(Unreadable(why, schema.catalog, schema.name, name))
                continue
            table_found = FoundTable(
                Relation(schema.name, name, schema.catalog),
                tuple(columns[name]),
                _KINDS.get(type_, "table"),
                comment or None,
                # A metric view's definition is YAML.
                view_sql=None if type_ == "METRIC_VIEW" else views.get(name) or None,
                keys=None if keys is None else keys.get(name, Keys()),
                queries=None if usage is None else usage.get(name, 0),
            )
            self._tables.append(table_found)
        for level in ("table", "column") if self._settings.lineage_days else ():
            with self._optional(f"{level} lineage"):
                self._read_lineage(schema, level)

    def _keys(self, schema: Schema) -> dict[str, Keys] | None:
        with self._optional(f"keys of {schema}"):
            return keys_by_table(
                KeyRow(table, name, kind, column, Relation(within, parent, catalog), other)
                if parent
                else KeyRow(table, name, kind, column)
                for table, name, kind, column, catalog, within, parent, other in self._run(
                    schema.keys()
                )
            )
        return None

    def _usage(self, schema: Schema) -> dict[str, int] | None:
        if days := self._settings.usage_days:
            with self._optional("query usage"):
                return {name: int(count) for name, count in self._run(schema.usage(_ago(days)))}
        return None

    def _read_lineage(self, schema: Schema, level: str) -> None:
        links = self._run(schema.lineage(level, _ago(self._settings.lineage_days)))
        if len(links) > MOST_LINKS:
            kept = f"only the {MOST_LINKS:,} most recently used links are kept"
            self._warnings.append(f"{level} lineage of {schema}: {kept}")
        self._flows += (
            Flow(rest.named(source), rest.named(target), *columns)
            for source, target, *columns in links[:MOST_LINKS]
        )

    @contextmanager
    def _unless_unreadable(self, catalog: str, schema: str | None = None) -> Iterator[None]:
        try:
            yield
        except Refused as error:
            self._unreadable.append(Unreadable(str(error), catalog, schema))

    @contextmanager
    def _optional(self, what: str) -> Iterator[None]:
        try:
            yield
        except Refused as error:
            self._warnings.append(f"could not read {what}: {error}")


def _ago(days: int) -> date:
    return datetime.now(UTC).date() - timedelta(days)
