"""Schemas, tables and views, with their comments, tags and keys."""

import re

from tests.servers.snowflake_horizon.grammar import SqlError, Statement, absent, matching, statement
from tests.servers.snowflake_horizon.state import Key, Relation, Schema, already_exists

KIND = "(?P<kind>TABLE|VIEW)"
LIKE = "(?: LIKE <like:text>)?"


class Objects:
    def __init__(self, account):
        self.account = account

    @statement("CREATE SCHEMA (?P<quiet>IF NOT EXISTS )?<name:name>(?: COMMENT = <comment:text>)?")
    def create_schema(self, _, name, quiet=False, comment=""):
        self.account.database(name)
        if name in self.account.schemas and not quiet:
            raise already_exists(name)
        self.account.schemas.setdefault(name, Schema(comment))

    @statement("ALTER SCHEMA <name:name> SET COMMENT = <comment:text>")
    def comment_on_schema(self, _, name, comment):
        self.account.schema(name).comment = comment

    @statement("DROP SCHEMA IF EXISTS <name:name>")
    def drop_schema(self, _, name):
        for relation in list(self.account.schemas.get(name, Schema()).relations):
            self.account.remove((*name, relation))
        self.account.schemas.pop(name, None)
        for share in self.account.shares.values():
            share.grants.pop(name, None)

    @statement(f"SHOW SCHEMAS{LIKE} IN DATABASE <name:name>")
    def show_schemas(self, _, name, like=None):
        self.account.database(name)
        schemas = self.account.schemas.items()
        rows = [{"name": n[1], "comment": s.comment} for n, s in schemas if n[0] == name[0]]
        return matching(rows, like)

    @statement(r"CREATE OR REPLACE TABLE <name:name> \( <columns:any> \)")
    def create_table(self, parsed, name, columns):
        self.account.has_tables = True
        self.account.remove(name)
        names = [parsed.value(column.split()[0]) for column in columns.split(" , ")]
        self.account.schema(name).relations[name[2]] = Relation("TABLE", dict.fromkeys(names, ""))

    @statement(
        r"CREATE (?P<replace>OR REPLACE )?(?P<secure>SECURE )?VIEW <name:name> \( <columns:any> \)"
        "(?: COPY GRANTS)?(?P<copy_tags> COPY TAGS)?(?: COMMENT = <comment:text>)? "
        "AS SELECT <selected:ids> FROM <source:name>"
    )
    def create_view(self, parsed, name, columns, selected, source, comment="", **flags):
        relations = self.account.schema(name).relations
        before = relations.get(name[2])
        if before and ("replace" not in flags or before.kind != "VIEW"):
            raise already_exists(name)
        if self.account.has_tables:
            self._require_columns(self.account.relation(source), selected)
        declared = _comments(parsed, columns, r"(\S+)(?: COMMENT (#\d+))?")
        if len(declared) != len(selected):
            raise SqlError("Invalid column definition list", 2026)
        view = Relation("VIEW", declared, comment, "secure" in flags, parsed.sql)
        if before and "copy_tags" in flags:
            view.tags = {k: v for k, v in before.tags.items() if k[0] in (None, *declared)}
        self.account.remove(name)
        relations[name[2]] = view

    @statement(f"DROP {KIND} IF EXISTS <name:name>")
    def drop(self, _, kind, name):
        if name[2] in self.account.schema(name).relations:
            self.account.relation(name, kind)
            self.account.remove(name)

    @statement(f"SHOW (?P<what>VIEWS|OBJECTS){LIKE} IN SCHEMA <name:name>")
    def show_relations(self, _, what, name, like=None):
        rows = [
            {"name": each, "kind": r.kind, "comment": r.comment}
            | ({"text": r.text, "is_secure": str(r.secure).lower()} if what == "VIEWS" else {})
            for each, r in self.account.schema(name).relations.items()
            if what == "OBJECTS" or r.kind == "VIEW"
        ]
        return matching(rows, like)

    @statement(f"SHOW COLUMNS IN {KIND} <name:name>")
    def show_columns(self, _, kind, name):
        columns = self.account.relation(name, kind).columns
        return [{"column_name": each, "comment": comment} for each, comment in columns.items()]

    @statement(f"COMMENT ON {KIND} <name:name> IS <comment:text>")
    def comment_on(self, _, kind, name, comment):
        self.account.relation(name, kind).comment = comment

    @statement(f"ALTER {KIND} <name:name> ALTER <columns:any>")
    def comment_on_columns(self, parsed, kind, name, columns):
        relation = self.account.relation(name, kind)
        comments = _comments(parsed, columns, r"COLUMN (\S+) COMMENT (#\d+)")
        self._require_columns(relation, comments)
        relation.columns.update(comments)

    @statement("CREATE TAG IF NOT EXISTS <name:name>")
    def create_tag(self, _, name):
        self.account.schema(name).tags.add(name[2])

    @statement("SHOW TAGS IN SCHEMA <name:name>")
    def show_tags(self, _, name):
        return [{"name": tag} for tag in sorted(self.account.schema(name).tags)]

    @statement(
        f"ALTER {KIND} <name:name> (?:MODIFY COLUMN <column:id> )?"
        "(?:SET TAG <tag:name> = <value:text>|UNSET TAG <unset:name>)"
    )
    def tag(self, _, kind, name, column=None, tag=None, value="", unset=None):
        relation, tag = self.account.relation(name, kind), tag or unset
        self._require_columns(relation, filter(None, [column]))
        if tag[2] not in self.account.schema(tag).tags:
            raise absent("Tag", tag)
        alike = {each for on, each in relation.tags if (on is None) == (column is None)}
        if unset:
            relation.tags.pop((column, tag), None)
        elif len(value) > 256 or len(alike | {tag}) > 50:
            raise SqlError("a tag's value holds 256 characters, and an object 50 tags")
        else:
            relation.tags[column, tag] = value

    @statement(
        r"SELECT \* FROM TABLE \( <_database:id> \. INFORMATION_SCHEMA \. "
        r"TAG_REFERENCES(?P<columns>_ALL_COLUMNS)? \( <name:text> , <domain:text> \) \)"
    )
    def tag_references(self, _, _database, name, domain, columns=False):
        if domain.upper() != "TABLE":
            raise SqlError("Please use object type TABLE for all kinds of table-like objects.")
        parsed = Statement(name)
        relation = self.account.relation(parsed.values(parsed.shape))
        # Each column also inherits what is set on the whole.
        return [
            dict(zip(("TAG_DATABASE", "TAG_SCHEMA", "TAG_NAME"), tag, strict=True))
            | {"TAG_VALUE": value, "LEVEL": "COLUMN" if on else "TABLE", "COLUMN_NAME": column}
            for (on, tag), value in relation.tags.items()
            for column in (relation.columns if columns else [None])
            if on in (None, column)
        ]

    @statement(
        r"ALTER TABLE <name:name> ADD CONSTRAINT <key:id> (?:PRIMARY|FOREIGN) KEY "
        r"\( <columns:ids> \)(?: REFERENCES <parent:name> \( <referenced:ids> \))?"
    )
    def add_key(self, _, name, key, columns, parent=None, referenced=()):
        table = self.account.relation(name, "TABLE")
        self._require_columns(table, columns)
        if key in table.keys:
            raise already_exists([key])
        if parent is None and _primary(table):
            raise SqlError(f"primary key already exists for table '{name[2]}'")
        if parent and Key(referenced) not in self.account.relation(parent, "TABLE").keys.values():
            raise SqlError(f"Table '{parent[2]}' has no primary key on the referenced columns")
        table.keys[key] = Key(columns, parent, referenced)

    @statement("ALTER TABLE <name:name> DROP CONSTRAINT <key:id> RESTRICT")
    def drop_key(self, _, name, key):
        table = self.account.relation(name, "TABLE")
        if key not in table.keys:
            raise absent("Constraint", [key])
        if table.keys[key].parent is None and self.show_foreign_keys(_, "EXPORTED", name):
            raise SqlError(f"Cannot drop the primary key of '{name[2]}': it is referred to")
        del table.keys[key]

    @statement("SHOW PRIMARY KEYS IN TABLE <name:name>")
    def show_primary_key(self, _, name):
        return [
            {"column_name": column, "key_sequence": str(position), "constraint_name": key}
            for key, columns in _primary(self.account.relation(name, "TABLE")).items()
            for position, column in enumerate(columns, 1)
        ]

    @statement("SHOW (?P<side>IMPORTED|EXPORTED) KEYS IN (?:TABLE|SCHEMA) <name:name>")
    def show_foreign_keys(self, _, side, name):
        if len(name) == 3:
            tables = {name: self.account.relation(name, "TABLE")}
        if len(name) == 2 or side == "EXPORTED":
            schemas = self.account.schemas if side == "EXPORTED" else [name]
            tables = {
                (*s, n): r for s in schemas for n, r in self.account.schema(s).relations.items()
            }
        return [
            {"fk_name": key_name, "fk_schema_name": child[1], "fk_table_name": child[2]}
            | {"pk_schema_name": key.parent[1], "pk_table_name": key.parent[2]}
            | {"fk_column_name": column, "pk_column_name": referenced}
            for child, table in tables.items()
            for key_name, key in table.keys.items()
            if key.parent and (side == "IMPORTED" or key.parent == name)
            for column, referenced in zip(key.columns, key.parent_columns, strict=True)
        ]

    def _require_columns(self, relation, columns):
        for column in columns:
            if column not in relation.columns:
                raise SqlError(f"invalid identifier '{column}'", 904)


def _comments(parsed, shape, pattern):
    entries = [re.fullmatch(pattern, entry) for entry in shape.split(" , ")]
    if not all(entries):
        raise SqlError("syntax error in the list of columns")
    return {parsed.value(each[1]): parsed.value(each[2]) if each[2] else "" for each in entries}


def _primary(table):
    return {name: key.columns for name, key in table.keys.items() if key.parent is None}
