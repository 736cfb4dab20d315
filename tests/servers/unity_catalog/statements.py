"""Runs a statement against a metastore. Each is read to its end before it has any effect."""

import re

from tests.servers.unity_catalog import information_schema
from tests.servers.unity_catalog.grammar import SqlError, Statement
from tests.servers.unity_catalog.metastore import Column, Key, Schema, Share, Table, stored


def execute(store, source):
    """A query's column names and rows, or None."""
    sql = Statement(source)
    for phrase, run in _STATEMENTS.items():
        if sql.takes(phrase):
            return run(store, sql)
    return sql.fail("a statement")


def _create_schema(store, sql):
    lenient, path, comment = sql.takes("IF NOT EXISTS"), stored(sql.path(), 2), sql.comment()
    properties = dict(sql.bracketed(sql.pair)) if sql.takes("WITH DBPROPERTIES") else {}
    sql.end()
    if path in store.schemas and not lenient:
        raise SqlError("SCHEMA_ALREADY_EXISTS", f"{'.'.join(path)} exists")
    store.schemas.setdefault(path, Schema(comment, properties=properties))


def _create_table(store, sql):
    path = sql.path()
    columns = sql.bracketed(lambda: Column(name=sql.name(), type=sql.name()))
    table = Table(format=sql.name().upper() if sql.takes("USING") else "DELTA")
    sql.end()
    table.set_columns(columns)
    store.add(path, table)
    store.knows_what_is_landed = True


def _query(store, sql):
    """Its text, its source and its columns' names."""
    text = sql.rest()
    sql.expect("SELECT")
    if sql.takes("1 AS"):
        source, names = None, [sql.name()]
        sql.expect("WHERE FALSE")
    else:
        names = sql.several(sql.name)
        sql.expect("FROM")
        source = stored(sql.path(), 3)
    sql.end()
    for name in names if source and store.knows_what_is_landed else ():
        store.table(source).column(name)
    return text, source, names


def _create_view(store, sql):
    path = sql.path()
    columns = sql.bracketed(lambda: Column(name=sql.name(), comment=sql.comment()))
    view = Table(sql.comment())
    view.properties = dict(sql.bracketed(sql.pair)) if sql.takes("TBLPROPERTIES") else {}
    sql.expect("AS")
    view.query, view.source, names = _query(store, sql)
    if len(names) != len(columns):
        raise SqlError("CREATE_VIEW_COLUMN_ARITY_MISMATCH", "the query has other columns")
    view.set_columns(columns)
    store.add(path, view)


def _create_share(store, sql):
    (name,), comment = stored(sql.path(), 1), sql.comment()
    sql.end()
    if name in store.shares:
        raise SqlError("SHARE_ALREADY_EXISTS", f"{name} exists")
    store.shares[name] = Share(comment)


def _comment(store, sql):
    finders = {
        "SCHEMA": store.schema,
        "TABLE": store.table,
        "SHARE": store.share,
        "COLUMN": lambda path: store.table(path[:-1]).column(path[-1]),
    }
    kind = next(filter(sql.takes, finders), None) or sql.fail("a kind of object")
    target = finders[kind](sql.path())
    sql.expect("IS")
    text = None if sql.takes("NULL") else sql.text()
    sql.end()
    target.comment = text


def _last(sql, read):
    found = sql.bracketed(read)
    sql.end()
    return found


def _alter_tags(target, sql):
    if sql.takes("SET TAGS"):
        return target.set_tags(_last(sql, sql.pair))
    sql.expect("UNSET TAGS")
    for key in _last(sql, sql.text):
        target.tags.pop(key, None)
    return None


def _alter_notes(table, sql):
    if sql.takes("SET TBLPROPERTIES"):
        table.properties.update(_last(sql, sql.pair))
    elif sql.takes("UNSET TBLPROPERTIES IF EXISTS"):
        for key in _last(sql, sql.text):
            table.properties.pop(key, None)
    else:
        _alter_tags(table, sql)


def _alter_view(store, sql):
    view = store.view(path := sql.path())
    if sql.takes("AS"):
        query, source, names = _query(store, sql)
        view.set_columns([Column(name=name) for name in names])  # their comments and tags are lost
        view.query, view.source = query, source
    elif sql.takes("RENAME TO"):
        to = sql.path()
        sql.end()
        if store.find(to):
            raise SqlError("TABLE_OR_VIEW_ALREADY_EXISTS", f"{'.'.join(to)} exists")
        store.add(to, store.remove(path))
    else:
        _alter_notes(view, sql)


def _alter_table(store, sql):
    table = store.table(path := sql.path())
    if sql.takes("ALTER COLUMN"):
        _alter_column(table, table.column(sql.name()), sql)
    elif table.query is not None:
        raise SqlError("EXPECT_TABLE_NOT_VIEW", f"{'.'.join(path)} is a view")
    elif sql.takes("ADD CONSTRAINT"):
        store.add_key(path, sql.name().lower(), _key(sql))
    elif sql.takes("DROP CONSTRAINT IF EXISTS"):
        name = sql.name().lower()
        sql.end()
        store.drop_key(path, name)
    else:
        _alter_notes(table, sql)


def _alter_column(table, column, sql):
    if not sql.takes("SET NOT NULL"):
        return _alter_tags(column, sql)
    sql.end()
    if table.has_nulls:
        raise SqlError("DELTA_NEW_NOT_NULL_VIOLATION", f"rows have no value in {column.name}")
    column.nullable = False
    return None


def _key(sql):
    if sql.takes("PRIMARY KEY"):
        return Key(_last(sql, sql.name))
    sql.expect("FOREIGN KEY")
    columns = sql.bracketed(sql.name)
    sql.expect("REFERENCES")
    return Key(columns, stored(sql.path(), 3), _last(sql, sql.name))


def _alter_share(store, sql):
    share = store.share(sql.path())
    change = next(filter(sql.takes, ("ADD VIEW", "ADD TABLE", "REMOVE VIEW")), None)
    path = stored(sql.path(), 3) if change else sql.fail("ADD or REMOVE")
    sql.end()
    if (path in share.objects) != (change == "REMOVE VIEW"):
        raise SqlError("INVALID_PARAMETER_VALUE", f"cannot {change} {'.'.join(path)} again")
    if change == "REMOVE VIEW":
        return share.objects.remove(path)
    source = store.view(path).source if change == "ADD VIEW" else path
    if not re.fullmatch(r"\w+", path[1] + path[2], re.ASCII):
        raise SqlError("INVALID_PARAMETER_VALUE", "a shared name has only letters, digits and _")
    if source and store.knows_what_is_landed and store.table(source).format != "DELTA":
        raise SqlError("INVALID_PARAMETER_VALUE", "only what is stored in Delta can be shared")
    return share.objects.append(path)


def _dropped(sql, length):
    sql.expect("IF EXISTS")
    path = stored(sql.path(), length)
    sql.end()
    return path


def _drop_schema(store, sql):
    path = _dropped(sql, 2)
    if store.schemas.get(path, Schema()).tables:
        raise SqlError("SCHEMA_NOT_EMPTY", f"{'.'.join(path)} contains objects")
    store.schemas.pop(path, None)


def _drop_view(store, sql):
    if store.find(path := _dropped(sql, 3)) and store.view(path):
        store.remove(path)


def _drop_table(store, sql):
    if store.find(path := _dropped(sql, 3)):
        store.remove(path)


def _drop_share(store, sql):
    store.shares.pop(_dropped(sql, 1)[0], None)


def _grant(store, sql):
    view = store.view(sql.path())
    sql.expect("TO")
    view.grants.append(sql.name())


def _select(store, sql):
    columns = sql.several(sql.name)
    sql.expect("FROM")
    catalog, schema, relation = stored(sql.path(), 3)
    sql.expect("WHERE")
    where = dict(sql.several(lambda: sql.pair(sql.name), "AND"))
    sql.end()
    if schema != "information_schema" or relation not in information_schema.RELATIONS:
        raise SqlError("TABLE_OR_VIEW_NOT_FOUND", f"{schema}.{relation} cannot be found")
    rows = information_schema.RELATIONS[relation](store, catalog)
    matching = (row for row in rows if all(row[name] == where[name] for name in where))
    return columns, [[row[name] for name in columns] for row in matching]


_STATEMENTS = {
    "CREATE SCHEMA": _create_schema,
    "CREATE TABLE": _create_table,
    "CREATE VIEW": _create_view,
    "CREATE SHARE": _create_share,
    "COMMENT ON": _comment,
    "ALTER SCHEMA": lambda store, sql: _alter_tags(store.schema(sql.path()), sql),
    "ALTER VIEW": _alter_view,
    "ALTER TABLE": _alter_table,
    "ALTER SHARE": _alter_share,
    "DROP SCHEMA": _drop_schema,
    "DROP VIEW": _drop_view,
    "DROP TABLE": _drop_table,
    "DROP SHARE": _drop_share,
    "GRANT SELECT ON VIEW": _grant,
    "SELECT": _select,
}
