"""Extractions written briefly."""

from provisa_dagster.connectors.found import (
    Extraction,
    ForeignKey,
    FoundColumn,
    FoundTable,
    Keys,
    Relation,
)


def relation(name):
    *database, schema, table = name.split(".")
    return Relation(schema, table, *database)


def column(written):
    """`name`, `name:type` or `name:type:identity`, and after ` -- ` a comment."""
    declared, _, comment = written.partition(" -- ")
    name, type_, identity = [*declared.split(":"), "", ""][:3]
    return FoundColumn(name, type_ or "text", comment=comment or None, identity=identity or None)


def table(name, *columns, **more):
    return FoundTable(relation(name), tuple(map(column, columns)), **more)


def keys(primary="id", **foreign):
    """Each keyword is a column, with the table whose `id` it refers to."""
    references = (ForeignKey(f"{c}_fk", (c,), relation(to), ("id",)) for c, to in foreign.items())
    return Keys((primary,), (), tuple(references))


def found(*tables, **more):
    return Extraction(tables, **more)
