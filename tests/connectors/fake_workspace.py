"""A Databricks workspace whose information schemas and system tables are tables in SQLite."""

import re
import sqlite3
from collections import defaultdict

import sqlglot
from sqlglot import exp

from tests.servers.fake import Refusal, route
from tests.servers.unity_catalog.fake import UNITY, FakeDatabricks
from tests.servers.unity_catalog.grammar import SqlError

_TABLE = "table_catalog, table_schema, table_name"
_KEY = "constraint_catalog, constraint_schema, constraint_name"
_LINK = ", ".join(
    f"{end}_table_{part}"
    for end in ("source", "target")
    for part in ("full_name", "catalog", "schema", "name")
)
_VIEWS = {
    "tables": f"{_TABLE}, table_type, comment",
    "columns": f"{_TABLE}, column_name, ordinal_position, full_data_type, is_nullable, comment",
    "views": f"{_TABLE}, view_definition",
    "table_constraints": f"{_TABLE}, {_KEY}, constraint_type",
    "key_column_usage": (
        f"{_TABLE}, {_KEY}, column_name, ordinal_position, position_in_unique_constraint"
    ),
    "referential_constraints": f"{_KEY}, {_KEY.replace('constraint_', 'unique_constraint_')}",
    "table_lineage": f"{_LINK}, event_time, statement_id",
    "column_lineage": f"{_LINK}, event_time, source_column_name, target_column_name",
    "history": "statement_id, start_time, execution_status, statement_text",
}


class FakeWorkspace(FakeDatabricks):
    def __init__(self):
        super().__init__()
        self.denied = set()
        """Catalogs, and schemas of `system`, that the user may not use."""
        self.external = defaultdict(list)
        """By table and direction."""
        self.has_rest_scope = True

    def empty_state(self):
        return {name: [] for name in _VIEWS}

    def create(self, name, columns, kind="MANAGED", sql=None):
        table = tuple(name.split("."))
        self.state["tables"].append((*table, kind, f"About {table[2]}"))
        for number, column in reversed(list(enumerate(columns))):
            self.state["columns"].append((*table, column, number, "bigint", "YES", None))
        if sql:
            self.state["views"].append((*table, sql))

    def key(self, name, key, columns, parent=None):
        """`parent` is the full name of the primary key that it refers to."""
        table = tuple(name.split("."))
        named = (*table[:2], key)
        kind = "FOREIGN KEY" if parent else "PRIMARY KEY"
        self.state["table_constraints"].append((*table, *named, kind))
        for at, column in enumerate(columns, 1):
            self.state["key_column_usage"].insert(0, (*table, *named, column, at, parent and at))
        if parent:
            self.state["referential_constraints"].append((*named, *parent.split(".")))

    def ran(self, text, at, source, target=None, columns=None):
        statement = len(self.state["history"])
        ends = (source, *source.split("."), target, *(target.split(".") if target else [None] * 3))
        self.state["history"].append((statement, at, "FINISHED", text))
        self.state["table_lineage"].append((*ends, at, statement))
        if columns:
            self.state["column_lineage"].append((*ends, at, *columns))

    def execute(self, sql):
        query = sqlglot.parse_one(sql, "databricks")
        database = sqlite3.connect(":memory:")
        for number, table in enumerate(list(query.find_all(exp.Table))):
            columns, rows = _VIEWS[table.name], self._visible(table)
            database.execute(f"CREATE TABLE t{number} ({columns})")
            marks = re.sub(r"\w+", "?", columns)
            database.executemany(f"INSERT INTO t{number} VALUES ({marks})", rows)
            table.replace(exp.table_(f"t{number}", alias=table.alias or None))
        answer = database.execute(query.sql("sqlite"))
        rows = [[None if value is None else str(value) for value in row] for row in answer]
        return [column[0] for column in answer.description], rows

    def _visible(self, table):
        if self.denied & {table.catalog, f"{table.catalog}.{table.db}"}:
            raise SqlError("INSUFFICIENT_PERMISSIONS", f"User cannot use '{table.catalog}'")
        if table.catalog == "hive_metastore":
            raise SqlError("TABLE_OR_VIEW_NOT_FOUND", "hive_metastore.information_schema")
        if table.catalog == "system":
            return [row for row in self.state[table.name] if row[0] not in self.denied]
        return [row for row in self.state[table.name] if row[0] == table.catalog]

    @route("GET", UNITY + "/catalogs")
    def _catalogs(self, request):
        self._require_scope()
        if "page_token" not in request.query:
            return {"next_page_token": "after-an-empty-page"}
        names = {"system", "hive_metastore", *(row[0] for row in self.state["tables"])}
        return {"catalogs": [{"name": name} for name in names]}

    @route("GET", "/api/2.0/lineage-tracking/external-lineage")
    def _external(self, request):
        self._require_scope()
        asked = request.query["object_info.table.name"], request.query["lineage_direction"]
        return {"external_lineage_relationships": self.external[asked]}

    def _require_scope(self):
        if not self.has_rest_scope:
            raise Refusal(403, "Provided token does not have required scopes: unity-catalog")
