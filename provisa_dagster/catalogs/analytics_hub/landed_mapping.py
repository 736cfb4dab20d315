"""Landed tables as items. Each takes one PATCH, since a table allows five in ten seconds. Pure."""

from collections.abc import Iterator

from provisa_dagster.catalogs.analytics_hub import sql
from provisa_dagster.catalogs.analytics_hub.home import Home
from provisa_dagster.catalogs.analytics_hub.names import TableName, key_of, why_illegal
from provisa_dagster.catalogs.analytics_hub.notes import Notes
from provisa_dagster.catalogs.analytics_hub.patches import NO_NOTES
from provisa_dagster.catalogs.protocol import Body, Item, Skipped
from provisa_dagster.catalogs.warehouse.landed import ForeignKey, LandedTable, landed_tables
from provisa_dagster.catalogs.warehouse.statements import SqlStep, carrying
from provisa_dagster.snapshot.types import Snapshot

_WIDEST_KEY = 16


def items(snapshot: Snapshot, home: Home) -> Iterator[Item | Skipped]:
    for landed in landed_tables(snapshot):
        if isinstance(landed, Skipped):
            yield landed
        elif why := why_illegal(table := home.stored_at(landed.address)):
            yield Skipped(landed.table.name, why, mendable=True)
        else:
            yield from _table(home, landed, table)
            yield from _foreign_keys(home, landed, table)


def _table(home: Home, landed: LandedTable, table: TableName) -> Iterator[Item | Skipped]:
    name, key = landed.table.name, list(landed.primary_key)
    noting = Notes(home.mark(table=name))
    notes = noting.of_table(landed.table, landed.table.columns, {})
    yield from noting.skipped
    if len(key) > _WIDEST_KEY:
        yield Skipped(name, f"no primary key: BigQuery's have at most {_WIDEST_KEY} columns")
        key = []
    body = {"notes": notes, "primary_key": key, **carrying(_steps(table, notes, key))}
    yield Item(_key("table", table), "table", body, name, landed.mentions)


def _steps(table: TableName, notes: Body, key: list[str]) -> Iterator[SqlStep]:
    run, undo = (sql.annotate("TABLE", table, each) for each in (notes, NO_NOTES))
    yield SqlStep("notes", [run], [undo])
    for column, text in notes["columns"].items():
        if text:
            run, undo = (sql.describe_column(table, column, each) for each in (text, ""))
            yield SqlStep(f"column {column}", [run], [undo])
    if key:
        undo = sql.alter(table, "DROP PRIMARY KEY")
        yield SqlStep(f"key {key}", [sql.add_primary_key(table, key)], [undo])


def _foreign_keys(home: Home, landed: LandedTable, table: TableName) -> Iterator[Item | Skipped]:
    keys = []
    for key in landed.foreign_keys:
        if why := _why_not(home, key):
            yield Skipped(key.relationship, f"no foreign key: {why}")
        else:
            keys.append(key)
    if not keys:
        return
    stated = [_stated(home, key) for key in keys]
    steps = (
        SqlStep(
            each["name"],
            [sql.add_foreign_key(table, each)],
            [sql.alter(table, f"DROP CONSTRAINT {sql.quoted(each['name'])}")],
        )
        for each in stated
    )
    yield Item(
        _key("foreign_keys", table),
        "foreign_keys",
        {"keys": stated, **carrying(steps)},
        landed.table.name,
        frozenset(mention for key in keys for mention in key.mentions),
        needs=(_key("table", table),),
        after=tuple(_key("table", home.stored_at(key.parent_address)) for key in keys),
    )


def _why_not(home: Home, key: ForeignKey) -> str | None:
    if key.parent == key.table:
        return "BigQuery allows none from a table to itself"
    if len(key.columns) > _WIDEST_KEY:
        return f"BigQuery's keys have at most {_WIDEST_KEY} columns"
    return why_illegal(home.stored_at(key.parent_address))


def _stated(home: Home, key: ForeignKey) -> Body:
    return {
        "name": key.name,
        "relationship": key.relationship,
        "columns": list(key.columns),
        "parent": list(home.stored_at(key.parent_address)),
        "parent_columns": list(key.parent_columns),
    }


def _key(kind: str, table: TableName) -> str:
    return key_of(kind, table.dataset_id, table.id)
