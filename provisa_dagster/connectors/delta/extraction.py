"""Searches a lake for tables, and reads each one's schema from its log."""

from collections.abc import Iterator
from typing import Any

from provisa_dagster.connectors.delta.lakes import Lake
from provisa_dagster.connectors.delta.worker import Worker
from provisa_dagster.connectors.found import (
    Extraction,
    FoundColumn,
    FoundTable,
    Relation,
    Unreadable,
)
from provisa_dagster.transport.failures import Refused

_LOG = "_delta_log"
_TOP_SCHEMA = "default"


def extract(lake: Lake, worker: Worker, prefix: str, own_name: str) -> Extraction:
    """`own_name` names a table that is itself the top of a local lake."""
    tables: dict[Relation, FoundTable] = {}
    unreadable: list[Unreadable] = []
    for container in lake.containers():
        for folder in _search(lake, container, prefix, unreadable):
            schema, _, name = folder.rpartition("/")
            relation = Relation(schema or _TOP_SCHEMA, name or container or own_name, container)
            try:
                if relation in tables:
                    raise Refused(f"{tables[relation].location} has the same name; rename one")
                found = worker.describe(lake.address(container, folder))
            except Refused as error:
                place = (container or None, relation.schema, relation.name)
                unreadable.append(Unreadable(str(error), *place))
                continue
            columns = tuple(_column(found.id, each) for each in found.fields)
            tables[relation] = FoundTable(
                relation, columns, comment=found.comment, identity=found.id, location=folder
            )
    return Extraction(tuple(tables.values()), unreadable=tuple(unreadable))


def _search(lake: Lake, container: str, top: str, unreadable: list[Unreadable]) -> Iterator[str]:
    pending = [top]
    while pending:
        folder = pending.pop()
        try:
            inside = lake.folders(container, folder)
        except Refused as error:
            # Any table of the container might have been below it.
            unreadable.append(Unreadable(str(error), container or None))
            continue
        if _LOG in inside:
            yield folder
        else:
            visible = sorted((name for name in inside if name[:1] not in "."), reverse=True)
            pending += (f"{folder}/{name}".lstrip("/") for name in visible)


def _column(table_id: str, field: dict[str, Any]) -> FoundColumn:
    noted = field["metadata"]
    mapped = noted.get("delta.columnMapping.id")
    return FoundColumn(
        field["name"],
        _spelt(field["type"]),
        field["nullable"],
        noted.get("comment"),
        None if mapped is None else f"{table_id}.{mapped}",
    )


def _spelt(type_: Any) -> str:
    match type_:
        case {"elementType": element}:
            return f"array<{_spelt(element)}>"
        case {"keyType": key, "valueType": value}:
            return f"map<{_spelt(key)},{_spelt(value)}>"
        case {"fields": fields}:
            parts = (f"{each['name']}:{_spelt(each['type'])}" for each in fields)
            return f"struct<{','.join(parts)}>"
    return str(type_)
