"""The relations of a catalog's information schema that tell of tags and keys."""


def _tables(store, catalog):
    return ((path[1], path[2], table) for path, table in store.tables() if path[0] == catalog)


def _tags(holder, **place):
    return ({**place, "tag_name": key, "tag_value": value} for key, value in holder.tags.items())


def _schema_tags(store, catalog):
    for (home, name), schema in store.schemas.items():
        if home == catalog:
            yield from _tags(schema, schema_name=name)


def _table_tags(store, catalog):
    for schema, name, table in _tables(store, catalog):
        yield from _tags(table, schema_name=schema, table_name=name)


def _column_tags(store, catalog):
    for schema, name, table in _tables(store, catalog):
        for folded, column in table.columns.items():
            if column.tags:
                yield from _tags(column, schema_name=schema, table_name=name, column_name=folded)


def _table_constraints(store, catalog):
    for schema, table_name, table in _tables(store, catalog):
        for name, key in table.keys.items():
            yield {
                "constraint_schema": schema,
                "constraint_name": name,
                "table_schema": schema,
                "table_name": table_name,
                "constraint_type": "FOREIGN KEY" if key.parent else "PRIMARY KEY",
            }


def _referential_constraints(store, catalog):
    for schema, _, table in _tables(store, catalog):
        for name, key in table.keys.items():
            if key.parent and (parent := store.find(key.parent)):
                yield {
                    "constraint_schema": schema,
                    "constraint_name": name,
                    "unique_constraint_schema": key.parent[1],
                    "unique_constraint_name": parent.primary_key(),
                }


RELATIONS = {
    "schema_tags": _schema_tags,
    "table_tags": _table_tags,
    "column_tags": _column_tags,
    "table_constraints": _table_constraints,
    "referential_constraints": _referential_constraints,
}
