"""GoogleSQL. A view's query is sent; the rest is how `plan` shows what the REST calls do."""

import re
from collections.abc import Iterable, Mapping

from provisa_dagster.catalogs.analytics_hub.names import Dataset, TableName
from provisa_dagster.catalogs.protocol import Body

NO_ROWS = "SELECT NULL AS `withdrawn` LIMIT 0"

_ALIAS = "provisa_member"
_SHORT_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


def literal(text: str) -> str:
    return _enclosed(text, "'")


def quoted(*names: str) -> str:
    return ".".join(_enclosed(name, "`") for name in names)


def _enclosed(text: str, quote: str) -> str:
    """Strings and names take the same backslash escapes. A doubled quote is not one."""
    escaped = re.sub(rf"[\\{quote}]", r"\\\g<0>", text)
    return quote + re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", _control, escaped) + quote


def _control(match: re.Match[str]) -> str:
    return _SHORT_ESCAPES.get(match[0], f"\\u{ord(match[0]):04x}")


def _listed(columns: Iterable[str]) -> str:
    return ", ".join(map(quoted, columns))


def select(columns: Iterable[str], source: TableName) -> str:
    # Qualified, since a bare name that equals the table's would select its whole row.
    selected = ", ".join(f"{_ALIAS}.{quoted(each)}" for each in columns)
    return f"SELECT {selected} FROM {quoted(*source)} AS {_ALIAS}"


def _options(**options: str | Mapping[str, str]) -> str:
    return f"OPTIONS ({', '.join(f'{name} = {_value(each)}' for name, each in options.items())})"


def _value(value: str | Mapping[str, str]) -> str:
    if not value:
        return "NULL"
    if isinstance(value, str):
        return literal(value)
    return f"[{', '.join(f'({literal(k)}, {literal(v)})' for k, v in value.items())}]"


def _noted(notes: Body, **more: str) -> str:
    return _options(description=notes["description"], labels=notes["labels"], **more)


def create_schema(dataset: Dataset, notes: Body, location: str) -> str:
    return f"CREATE SCHEMA {quoted(*dataset)} {_noted(notes, location=location)}"


def annotate(kind: str, name: Dataset | TableName, notes: Body) -> str:
    return f"ALTER {kind} {quoted(*name)} SET {_noted(notes)}"


def create_view(view: TableName, notes: Body, query: str) -> str:
    columns = ", ".join(
        f"{quoted(name)} {_options(description=text)}" for name, text in notes["columns"].items()
    )
    return f"CREATE OR REPLACE VIEW {quoted(*view)} ({columns}) {_noted(notes)} AS {query}"


def drop(kind: str, name: Dataset | TableName) -> str:
    return f"DROP {kind} IF EXISTS {quoted(*name)}"


def alter(table: TableName, action: str) -> str:
    return f"ALTER TABLE {quoted(*table)} {action}"


def describe_column(table: TableName, column: str, text: str) -> str:
    return alter(table, f"ALTER COLUMN {quoted(column)} SET {_options(description=text)}")


def add_primary_key(table: TableName, columns: Iterable[str]) -> str:
    return alter(table, f"ADD PRIMARY KEY ({_listed(columns)}) NOT ENFORCED")


def add_foreign_key(table: TableName, key: Body) -> str:
    own = f"{quoted(key['name'])} FOREIGN KEY ({_listed(key['columns'])})"
    parent = f"{quoted(*key['parent'])} ({_listed(key['parent_columns'])})"
    return alter(table, f"ADD CONSTRAINT {own} REFERENCES {parent} NOT ENFORCED")
