"""Landed tables as items: each table's comments and tags, and each of its keys. Pure."""

from collections.abc import Iterator

from provisa_dagster.catalogs.protocol import Body, Item, Skipped
from provisa_dagster.catalogs.unity_catalog import sql
from provisa_dagster.catalogs.unity_catalog.home import Home, key_of, why_illegal
from provisa_dagster.catalogs.unity_catalog.notes import Notes, comments_in, tag_steps
from provisa_dagster.catalogs.warehouse.landed import ForeignKey, LandedTable, landed_tables
from provisa_dagster.catalogs.warehouse.statements import SqlStep, carrying
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Snapshot


def items(snapshot: Snapshot, home: Home) -> Iterator[Item | Skipped]:
    for landed in landed_tables(snapshot):
        if isinstance(landed, Skipped):
            yield landed
            continue
        table = sql.Securable("TABLE", home.stored_at(landed.address))
        if why := why_illegal(table.parts):
            yield Skipped(landed.table.name, why, mendable=True)
            continue
        yield from _annotations(home, landed, table)
        if landed.primary_key:
            yield _primary_key(landed, table)
        for key in landed.foreign_keys:
            yield _foreign_key(
                key, table, sql.Securable("TABLE", home.stored_at(key.parent_address))
            )


def _annotations(home: Home, landed: LandedTable, table: sql.Securable) -> Iterator[Item | Skipped]:
    name, notes = landed.table.name, Notes().of_table(landed.table, landed.table.columns, {})
    body: Body = {"table": name, "notes": notes.written}
    marking = SqlStep("mark", [table.mark(home.written_mark(table=name))], [table.unmark()])
    comments = (
        SqlStep(f"comment on {each or ''}", [table.comment(each, text)], [table.comment(each, "")])
        for each, text in comments_in(body).items()
        if text
    )
    body |= carrying([marking, *comments, *tag_steps(table, body)])
    yield from notes.skipped
    yield Item(_key("table", table), "table", body, name, landed.mentions)


def _primary_key(landed: LandedTable, table: sql.Securable) -> Item:
    name, columns = landed.primary_key_name, landed.primary_key
    run = [sql.set_not_null(table, each) for each in columns]
    run.append(sql.add_primary_key(table, name, columns))
    step = SqlStep(name, run, [sql.drop_key(table, name)])
    return Item(
        _key("primary_key", table),
        "primary_key",
        {"name": name, "columns": list(columns), **carrying([step])},
        landed.table.name,
        mentions.table_with_columns(landed.table.name, columns),
        needs=(_key("table", table),),
    )


def _foreign_key(key: ForeignKey, table: sql.Securable, parent: sql.Securable) -> Item:
    add = sql.add_foreign_key(table, key.name, key.columns, parent, key.parent_columns)
    body: Body = {
        "columns": list(key.columns),
        "parent": list(parent.parts),
        "parent_columns": list(key.parent_columns),
        **carrying([SqlStep(key.name, [add], [sql.drop_key(table, key.name)])]),
    }
    own = _key("table", table)
    return Item(
        _key("foreign_key", table, key.name),
        "foreign_key",
        body,
        key.table,
        key.mentions,
        needs=(own, _key("primary_key", parent)),
        after=(_key("primary_key", table),),
        locks=(own,),  # Delta refuses two changes to one table's metadata at once
    )


def _key(kind: str, table: sql.Securable, *more: str) -> str:
    return key_of(kind, *table.parts[1:], *more)
