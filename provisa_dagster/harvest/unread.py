"""What could not be read is not gone, so the last that was known of it is carried over. Pure."""

from collections.abc import Iterable
from dataclasses import replace

from provisa_dagster.connectors.found import Extraction, Relation, Unreadable


def is_unread(relation: Relation, parts: Iterable[Unreadable]) -> bool:
    return any(
        part.database in (None, relation.database)
        and part.schema in (None, relation.schema)
        and part.name in (None, relation.name)
        for part in parts
    )


def partly_read(extraction: Extraction) -> set[Relation]:
    """The tables that were found, and yet are named as unreadable."""
    named: dict[str | None, list[Unreadable]] = {}
    for part in extraction.unreadable:
        named.setdefault(part.name, []).append(part)
    found = (table.relation for table in extraction.tables)
    return {each for each in found if is_unread(each, named.get(each.name, ()))}


def spelt(part: Unreadable) -> str:
    return ".".join(filter(None, (part.database, part.schema, part.name))) or "the source"


def carried_over(stored: Extraction, fresh: Extraction) -> Extraction:
    """A table that was partly read gives way to the stored one."""
    known = {table.relation: table for table in stored.tables}
    read = {table.relation for table in fresh.tables} - partly_read(fresh)
    kept = {n: t for n, t in known.items() if n not in read and is_unread(n, fresh.unreadable)}
    tables = {
        table.relation: replace(table, keys=known[table.relation].keys)
        if table.keys is None and table.relation in known
        else table
        for table in fresh.tables
    }
    flows = (flow for flow in stored.lineage if flow.source in kept or flow.target in kept)
    tested = {test.id for test in fresh.tests}
    tests = (test for test in stored.tests if test.relation in kept and test.id not in tested)
    return replace(
        fresh,
        tables=tuple(sorted((tables | kept).values(), key=lambda table: table.relation)),
        lineage=tuple(dict.fromkeys((*fresh.lineage, *flows))),
        tests=(*fresh.tests, *tests),
    )
