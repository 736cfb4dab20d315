"""What a Unity Catalog metastore holds, and the rules that it holds it to."""

import re
import uuid
from dataclasses import dataclass, field

from tests.servers.unity_catalog.grammar import SqlError

MOST_TAGS = 50


@dataclass
class Noted:
    comment: str | None = None
    tags: dict = field(default_factory=dict)
    properties: dict = field(default_factory=dict)

    def set_tags(self, pairs):
        for key, value in pairs:
            if re.search(r"[.,\-=/:]", key) or key != key.strip() or not 0 < len(key) <= 255:
                raise SqlError("INVALID_PARAMETER_VALUE", f"the tag key {key} is not legal")
            if value != value.strip() or len(value) > 256:
                raise SqlError("INVALID_PARAMETER_VALUE", f"the value of {key} is not legal")
        if len(self.tags | dict(pairs)) > MOST_TAGS:
            raise SqlError("QUOTA_EXCEEDED", f"an object has at most {MOST_TAGS} tags")
        self.tags.update(pairs)


@dataclass
class Column(Noted):
    name: str = ""
    type: str = "string"
    nullable: bool = True


@dataclass
class Key:
    columns: list
    parent: tuple | None = None
    parent_columns: list | None = None


@dataclass
class Table(Noted):
    columns: dict = field(default_factory=dict)
    """By name in lower case."""
    query: str | None = None
    source: tuple | None = None
    format: str | None = None
    keys: dict = field(default_factory=dict)
    grants: list = field(default_factory=list)
    has_nulls: bool = False
    id: str = field(default_factory=lambda: str(uuid.uuid4()))

    def column(self, name):
        if name.lower() not in self.columns:
            raise SqlError("UNRESOLVED_COLUMN", f"there is no column {name}")
        return self.columns[name.lower()]

    def set_columns(self, columns):
        by_name = {column.name.lower(): column for column in columns}
        if len(by_name) < len(columns):
            raise SqlError("COLUMN_ALREADY_EXISTS", "two columns have the same name")
        self.columns = by_name

    def primary_key(self):
        return next((name for name, key in self.keys.items() if key.parent is None), None)


@dataclass
class Schema(Noted):
    tables: dict = field(default_factory=dict)


@dataclass
class Share(Noted):
    objects: list = field(default_factory=list)


def stored(path, length):
    if len(path) != length:
        raise SqlError("INVALID_NAME", f"{'.'.join(path)} must have {length} parts")
    for part in path:
        if re.search(r"[ ./\x00-\x1f\x7f]", part) or len(part) > 255:
            raise SqlError("INVALID_PARAMETER_VALUE", f"{part!r} is not a valid name")
    return tuple(part.lower() for part in path)


@dataclass
class Metastore:
    schemas: dict = field(default_factory=dict)
    shares: dict = field(default_factory=dict)
    knows_what_is_landed: bool = False
    """Until a table is created here, a view may read any, so that any model can be published."""

    def schema(self, path):
        if (found := self.schemas.get(stored(path, 2))) is None:
            raise SqlError("SCHEMA_NOT_FOUND", f"there is no schema {'.'.join(path)}")
        return found

    def find(self, path):
        path = stored(path, 3)
        return self.schemas.get(path[:2], Schema()).tables.get(path[2])

    def table(self, path):
        if (found := self.find(path)) is None:
            raise SqlError("TABLE_OR_VIEW_NOT_FOUND", f"{'.'.join(path)} cannot be found")
        return found

    def view(self, path):
        if (found := self.table(path)).query is None:
            raise SqlError("EXPECT_VIEW_NOT_TABLE", f"{'.'.join(path)} is a table")
        return found

    def share(self, path):
        if (found := self.shares.get(stored(path, 1)[0])) is None:
            raise SqlError("SHARE_DOES_NOT_EXIST", f"there is no share {path[0]}")
        return found

    def add(self, path, table):
        if self.find(path):
            raise SqlError("TABLE_OR_VIEW_ALREADY_EXISTS", f"{'.'.join(path)} exists")
        self.schema(path[:2]).tables[path[2].lower()] = table

    def remove(self, path):
        path = stored(path, 3)
        for name, share in self.shares.items():
            if path in share.objects:
                raise SqlError("INVALID_STATE", f"{'.'.join(path)} is being shared by {name}")
        return self.schema(path[:2]).tables.pop(path[2])

    def tables(self):
        for home, schema in self.schemas.items():
            yield from (((*home, name), table) for name, table in schema.tables.items())

    def add_key(self, path, name, key):
        table = self.table(path)
        if table.query is not None:
            raise SqlError("EXPECT_TABLE_NOT_VIEW", "a view takes no constraint")
        if any(name in each.keys for each in self.schema(path[:2]).tables.values()):
            raise SqlError("CONSTRAINT_ALREADY_EXISTS", f"{name} exists in this schema")
        columns = [table.column(each) for each in key.columns]
        if key.parent is None and table.primary_key():
            raise SqlError("INVALID_PARAMETER_VALUE", "the table has a primary key")
        if key.parent is None and any(column.nullable for column in columns):
            raise SqlError("INVALID_PARAMETER_VALUE", "a primary key's column is nullable")
        if key.parent:
            parent = self.table(key.parent)
            referred = [parent.column(each) for each in key.parent_columns]
            primary = parent.keys.get(parent.primary_key(), Key([]))
            if referred != [parent.column(each) for each in primary.columns]:
                raise SqlError("INVALID_PARAMETER_VALUE", "the parent has no such primary key")
            if [each.type for each in columns] != [each.type for each in referred]:
                raise SqlError("INVALID_PARAMETER_VALUE", "the key's column types do not match")
        table.keys[name] = key

    def drop_key(self, path, name):
        table, path = self.table(path), stored(path, 3)
        parents = (key.parent for _, each in self.tables() for key in each.keys.values())
        if name == table.primary_key() and path in parents:
            raise SqlError("INVALID_STATE", f"a foreign key refers to {name}")
        table.keys.pop(name, None)
