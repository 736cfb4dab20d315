"""The informational primary and foreign keys of landed tables."""

from databricks.sdk.service.catalog import ForeignKeyConstraint, PrimaryKeyConstraint, TableInfo

from provisa_dagster.catalogs.protocol import Binding, Item, Outcome, Status
from provisa_dagster.catalogs.unity_catalog import sql
from provisa_dagster.catalogs.unity_catalog.home import Home, is_anothers, key_of, named_by
from provisa_dagster.catalogs.unity_catalog.workspace import Workspace
from provisa_dagster.catalogs.warehouse.landed import KEY_PREFIX, not_landed


class PrimaryKeys:
    def __init__(self, workspace: Workspace, home: Home) -> None:
        self._workspace = workspace
        self._home = home

    def write(self, item: Item, last: Binding) -> Outcome:
        table, columns = self._home.table(*named_by(item.key)), item.body["columns"]
        if (live := self._workspace.table(table)) is None:
            return not_landed(item.key, table.dotted)
        if key := _primary_key(live):
            if _folded(key.child_columns) == _folded(columns):
                return Outcome(item.key)
            if not key.name.startswith(KEY_PREFIX):
                theirs = f"its own primary key, on {', '.join(key.child_columns)}"
                return Outcome(item.key, message=f"{table.dotted} keeps {theirs}")
            self._drop(table, key.name)
        strict = _folded([str(each.name) for each in live.columns or () if each.nullable is False])
        for column in columns:
            if column.lower() not in strict:
                self._workspace.run(sql.set_not_null(table, column))
        self._workspace.run(sql.add_primary_key(table, item.body["name"], columns))
        return Outcome(item.key)

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        table = self._home.table(*named_by(binding.key))
        live = self._workspace.table(table)
        if live and is_anothers(live.properties, self._home):
            return Outcome(binding.key, Status.NOT_OURS)
        if live and (key := _primary_key(live)) and key.name.startswith(KEY_PREFIX):
            self._drop(table, key.name)
        return Outcome(binding.key)

    def _drop(self, table: sql.Securable, name: str) -> None:
        """Our foreign keys to it go first. Anyone else's makes Databricks refuse."""
        select = self._workspace.select
        for schema, key in select(
            "constraint_schema, constraint_name",
            "referential_constraints",
            unique_constraint_schema=table.parts[1],
            unique_constraint_name=name,
        ):
            if key.startswith(KEY_PREFIX):
                where = {"constraint_schema": schema, "constraint_name": key}
                for (child,) in select("table_name", "table_constraints", **where):
                    self._workspace.run(sql.drop_key(self._home.table(schema, child), key))
        self._workspace.run(sql.drop_key(table, name))


class ForeignKeys:
    def __init__(self, workspace: Workspace, home: Home) -> None:
        self._workspace = workspace
        self._home = home

    def write(self, item: Item, last: Binding) -> Outcome:
        schema, table_name, name = named_by(item.key)
        table, body = self._home.table(schema, table_name), item.body
        if (live := self._workspace.table(table)) is None:
            return not_landed(item.key, table.dotted)
        parent = sql.Securable("TABLE", tuple(body["parent"]))
        joined = [(key.parent_table, _folded(key.child_columns)) for key in _foreign_keys(live)]
        if (parent.dotted, _folded(body["columns"])) in joined:  # whoever declared it
            return Outcome(item.key)
        add = sql.add_foreign_key(table, name, body["columns"], parent, body["parent_columns"])
        self._workspace.run(add)
        return Outcome(item.key)

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        schema, table_name, name = named_by(binding.key)
        table = self._home.table(schema, table_name)
        live = self._workspace.table(table)
        if live and is_anothers(live.properties, self._home):
            return Outcome(binding.key, Status.NOT_OURS)
        if live and any(key.name == name for key in _foreign_keys(live)):
            self._workspace.run(sql.drop_key(table, name))
        return Outcome(binding.key)


def our_keys(workspace: Workspace, schema: str) -> list[tuple[str, str, str]]:
    """Of each, its item's key and kind, and the name of its table."""
    columns = "table_name, constraint_name, constraint_type"
    return [
        (key_of("primary_key", schema, table), "primary_key", table)
        if kind == "PRIMARY KEY"
        else (key_of("foreign_key", schema, table, name), "foreign_key", table)
        for table, name, kind in workspace.select(columns, "table_constraints", table_schema=schema)
        if name.startswith(KEY_PREFIX)
    ]


def _primary_key(table: TableInfo) -> PrimaryKeyConstraint | None:
    keys = (each.primary_key_constraint for each in table.table_constraints or ())
    return next(filter(None, keys), None)


def _foreign_keys(table: TableInfo) -> list[ForeignKeyConstraint]:
    return [key for each in table.table_constraints or () if (key := each.foreign_key_constraint)]


def _folded(columns: list[str]) -> list[str]:
    return [each.lower() for each in columns]
