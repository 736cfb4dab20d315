"""SQL Server's catalog views in SQLite, behind the interface of the `mssql_python` module.

As on the real server, a missing right hides rows and raises nothing.
"""

import re
import sqlite3
from importlib.machinery import ModuleSpec
from itertools import count

import sqlglot

_VIEWS = {
    "schemas": "schema_id, name",
    "types": "user_type_id, name",
    "tables": "object_id, schema_id, name, is_ms_shipped",
    "views": "object_id, schema_id, name, is_ms_shipped",
    "columns": (
        "object_id, column_id, name, is_nullable, user_type_id, max_length, precision, scale"
    ),
    "key_constraints": "parent_object_id, name, type, unique_index_id",
    "index_columns": "object_id, index_id, column_id, key_ordinal",
    "foreign_keys": "parent_object_id, object_id, name",
    "foreign_key_columns": (
        "parent_object_id, constraint_object_id, constraint_column_id, parent_column_id, "
        "referenced_object_id, referenced_column_id"
    ),
}
_KEYWORDS = {"Server", "Database", "UID", "PWD", "Encrypt", "Authentication"}


class FakeSqlServer:
    __spec__ = ModuleSpec("mssql_python", None)

    class Error(Exception):
        pass

    class ProgrammingError(Error):
        pass

    def __init__(self, user, password, authentication=None):
        self._login = (user, password, authentication)
        self._rows = {name: [] for name in _VIEWS}
        self._ids = count(100)
        self.hidden = set()
        """The ids of the tables on which the login has no right."""
        self.denied = None
        """A catalog view on which SELECT is denied."""

    def create(self, schema, name, columns, view="tables", shipped=False):
        """Each column is a name, a type's name, and its size, precision and scale."""
        table = next(self._ids)
        self._rows[view].append((table, self._named("schemas", schema), name, shipped))
        for number, (column, type_, *sizes) in enumerate(columns, 1):
            row = (table, number, column, number > 1, self._named("types", type_), *sizes)
            self._rows["columns"].append(row)
        return table

    def key(self, table, kind, numbers, included=()):
        index = next(self._ids)
        self._rows["key_constraints"].append((table, f"{kind}_{index}", kind, index))
        ordinals = {number: at for at, number in enumerate(numbers, 1)} | dict.fromkeys(included, 0)
        self._rows["index_columns"] += [(table, index, *each) for each in sorted(ordinals.items())]

    def refer(self, table, name, target, pairs):
        key = next(self._ids)
        self._rows["foreign_keys"].append((table, key, name))
        for at, (own, other) in enumerate(pairs, 1):
            self._rows["foreign_key_columns"].insert(0, (table, key, at, own, target, other))

    def _named(self, view, name):
        if not (known := [id_ for id_, each in self._rows[view] if each == name]):
            self._rows[view].append((next(self._ids), name))
        return known[0] if known else self._rows[view][-1][0]

    def connect(self, text, *, autocommit, timeout):
        pair = r"(\w+)=\{((?:[^}]|\}\})*)\}(?:;|$)"
        given = {key: value.replace("}}", "}") for key, value in re.findall(pair, text)}
        if re.sub(pair, "", text) or given.keys() - _KEYWORDS:
            raise self.Error("Connection string parsing failed")
        if (given["UID"], given["PWD"], given.get("Authentication")) != self._login:
            raise self.Error(f"Login failed for user '{given['UID']}'.")
        return _Connection(self)

    def run(self, sql):
        if self.denied and f"sys.{self.denied}" in sql:
            raise self.ProgrammingError(f"The SELECT permission was denied on '{self.denied}'")
        database = sqlite3.connect(":memory:")
        database.execute("ATTACH ':memory:' AS sys")
        database.create_function("DB_NAME", 0, lambda: "shop")
        database.create_function("QUOTENAME", 1, lambda name: f"[{name}]")
        database.create_function("HAS_PERMS_BY_NAME", 3, lambda *_: not self.hidden)
        for name, columns in _VIEWS.items():
            database.execute(f"CREATE TABLE sys.{name} ({columns})")
            visible = [row for row in self._rows[name] if row[0] not in self.hidden]
            marks = re.sub(r"\w+", "?", columns)
            database.executemany(f"INSERT INTO sys.{name} VALUES ({marks})", visible)
        return database.execute(sqlglot.transpile(sql, "tsql", "sqlite")[0]).fetchall()


class _Connection:
    def __init__(self, server):
        self._server = server

    def cursor(self):
        return _Connection(self._server)

    def execute(self, sql):
        self._rows = self._server.run(sql)
        return self

    def fetchall(self):
        return self._rows

    def close(self):
        self._server = None
