"""Landed tables as items: each table, its export view, and each foreign key. Pure."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from provisa_dagster.catalogs.protocol import Body, Item, Skipped
from provisa_dagster.catalogs.snowflake_horizon.home import Home, key_of
from provisa_dagster.catalogs.snowflake_horizon.landed_sql import Landed, add_foreign_key
from provisa_dagster.catalogs.warehouse.landed import ForeignKey, LandedTable, landed_tables
from provisa_dagster.catalogs.warehouse.statements import SqlStep, carrying
from provisa_dagster.snapshot.types import Address, Snapshot, Tag

_LONGEST_TAG_VALUE = 256
_PRIMARY_KEY, _FOREIGN_KEY = "PRIMARY_KEY", "FOREIGN_KEY"

Tags = dict[str, list[str]]


def items(snapshot: Snapshot, home: Home, replica_schema: str | None) -> Iterator[Item | Skipped]:
    def placed(address: Address) -> Address:
        moved = address.storage == "replica" and replica_schema
        return replace(address, schema=moved) if moved else address

    for landed in landed_tables(snapshot):
        if isinstance(landed, Skipped):
            yield landed
            continue
        table = placed(landed.address)
        yield from _annotations(home, landed, table, {})
        if landed.view:
            yield from _annotations(home, landed, landed.view, _keys_as_tags(landed))
        for key in landed.foreign_keys:
            yield _foreign_key(home, key, table, placed(key.parent_address))


def _annotations(
    home: Home, landed: LandedTable, address: Address, key_tags: Mapping[str, Tags]
) -> Iterator[Item | Skipped]:
    table = landed.table
    tags = {None: _tags(table.tags)} | {
        each.name: _tags(each.tags) | key_tags.get(each.name, {}) for each in table.columns
    }
    values: dict[str | None, dict[str, str]] = {column: {} for column in tags}
    for column, name, value in ((c, n, ", ".join(v)) for c in tags for n, v in tags[c].items()):
        values[column][name] = value[:_LONGEST_TAG_VALUE]
        if len(value) > _LONGEST_TAG_VALUE:
            why = f"the value of its tag {name} is cut to {_LONGEST_TAG_VALUE} characters"
            yield Skipped(".".join(filter(None, (table.name, column))), why)
    keyed = address.kind == "table" and landed.primary_key
    body: Body = {
        "table": table.name,
        "comment": table.description or "",
        "tags": values[None],
        "columns": [
            {"name": each.name, "comment": each.description or "", "tags": values[each.name]}
            for each in table.columns
        ],
        "primary_key": {"name": landed.primary_key_name, "columns": list(keyed)} if keyed else None,
    }
    place = Landed(home, address.kind, address.schema, address.name)
    named = landed.mentions.union(*(key.mentions for key in landed.foreign_keys if key_tags))
    body |= carrying(_steps(place, body))
    yield Item(key_of(place.kind, place.schema, place.name), place.kind, body, table.name, named)


def _steps(place: Landed, body: Body) -> Iterator[SqlStep]:
    yield SqlStep("comment", [place.comment(body["comment"], body["table"])], [place.comment("")])
    for each in (body, *body["columns"]):
        column = each.get("name")
        if column and each["comment"]:
            run, undo = (place.column_comments({column: text}) for text in (each["comment"], ""))
            yield SqlStep(f"comment on {column}", [run], [undo])
        for tag, value in each["tags"].items():
            setting = [*place.create_tag(tag), place.set_tag(column, tag, value)]
            yield SqlStep(f"tag {tag} on {column or ''}", setting, [place.unset_tag(column, tag)])
    if key := body["primary_key"]:
        yield SqlStep(key["name"], [place.add_primary_key(key)], [place.drop_key(key["name"])])


def _foreign_key(home: Home, key: ForeignKey, table: Address, parent: Address) -> Item:
    body: Body = {
        "name": key.name,
        "columns": list(key.columns),
        "parent": [parent.schema, parent.name],
        "parent_columns": list(key.parent_columns),
    }
    place = Landed(home, "table", table.schema, table.name)
    body |= carrying(
        [SqlStep(key.name, [add_foreign_key(place, body)], [place.drop_key(key.name)])]
    )
    needs = tuple(key_of("table", each.schema, each.name) for each in (table, parent))
    name = key_of("foreign_key", table.schema, table.name, key.name)
    return Item(name, "foreign_key", body, key.table, key.mentions, needs)


def _tags(assigned: Iterable[Tag]) -> Tags:
    tags: Tags = {}
    for tag in assigned:
        plain = re.fullmatch(r"[a-z][a-z0-9_]*", tag.id)
        free = tag.id.upper() not in (_PRIMARY_KEY, _FOREIGN_KEY)
        name = tag.id.upper() if plain and free else tag.id
        tags.setdefault(name, []).append(tag.parameter or "true")
    return tags


def _keys_as_tags(landed: LandedTable) -> dict[str, Tags]:
    """A view takes no constraint, so its columns say where they stand in each key."""
    tags: dict[str, Tags] = {
        column: {_PRIMARY_KEY: [str(position)]}
        for position, column in enumerate(landed.primary_key, 1)
    }
    for key in landed.foreign_keys:
        for column, referenced in zip(key.columns, key.parent_columns, strict=True):
            values = tags.setdefault(column, {}).setdefault(_FOREIGN_KEY, [])
            values.append(f"{key.parent}.{referenced}")
    return tags
