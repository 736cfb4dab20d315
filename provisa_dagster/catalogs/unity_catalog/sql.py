"""Databricks SQL: quoting, and every statement that changes something. Pure."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

MARK = "provisa_dagster.mark"
"""The property that says whose a schema, view or table is. Stewards edit only comments."""
NO_ROWS = "SELECT 1 AS `withdrawn` WHERE FALSE"

# A quote is never doubled, which would make two strings. `$` could start a variable.
_ESCAPES = {"\\": r"\\", "'": r"\'", "$": r"\$", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
_ESCAPED = re.compile(r"[\\'$\x00-\x1f\x7f]")


def literal(text: str) -> str:
    escaped = _ESCAPED.sub(lambda each: _ESCAPES.get(each[0], f"\\u{ord(each[0]):04X}"), text)
    return f"'{escaped}'"


def quoted(*parts: str) -> str:
    return ".".join(f"`{part.replace('`', '``')}`" for part in parts)


def select(columns: Iterable[str], source: Iterable[str]) -> str:
    return f"SELECT {_listed(columns)} FROM {quoted(*source)}"


@dataclass(frozen=True, slots=True)
class Securable:
    """An object of Unity Catalog. Where a method takes a column, None is the object itself."""

    kind: Literal["SCHEMA", "VIEW", "TABLE", "SHARE"]
    parts: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"

    @property
    def name(self) -> str:
        return quoted(*self.parts)

    @property
    def dotted(self) -> str:
        """As the REST API spells it."""
        return ".".join(self.parts)

    def drop(self) -> str:
        return f"DROP {self.kind} IF EXISTS {self.name}"

    def comment(self, column: str | None, text: str) -> str:
        what = f"TABLE {self.name}" if self.kind == "VIEW" else str(self)
        if column is not None:
            what = f"COLUMN {quoted(*self.parts, column)}"
        return f"COMMENT ON {what} IS {literal(text) if text else 'NULL'}"

    def set_tag(self, column: str | None, key: str, value: str) -> str:
        return f"{self._alter(column)} SET TAGS {_pair(key, value)}"

    def unset_tag(self, column: str | None, key: str) -> str:
        return f"{self._alter(column)} UNSET TAGS ({literal(key)})"

    def mark(self, mark: str) -> str:
        return f"ALTER {self} SET TBLPROPERTIES {_pair(MARK, mark)}"

    def unmark(self) -> str:
        return f"ALTER {self} UNSET TBLPROPERTIES IF EXISTS ({literal(MARK)})"

    def _alter(self, column: str | None) -> str:
        if column is None:
            return f"ALTER {self}"
        return f"ALTER TABLE {self.name} ALTER COLUMN {quoted(column)}"


def create_schema(schema: Securable, comment: str, mark: str) -> str:
    """With no IF NOT EXISTS, so that one that we cannot see is not taken for ours."""
    return f"CREATE {schema}{_commented(comment)} WITH DBPROPERTIES {_pair(MARK, mark)}"


def create_view(view: Securable, comments: Mapping[str | None, str], mark: str, query: str) -> str:
    columns = ", ".join(
        quoted(name) + _commented(text) for name, text in comments.items() if name is not None
    )
    about = f"{_commented(comments[None])} TBLPROPERTIES {_pair(MARK, mark)}"
    return f"CREATE {view} ({columns}){about} AS {query}"


def redefine(view: Securable, query: str) -> str:
    """Unlike CREATE OR REPLACE, this keeps grants and works on a shared view."""
    return f"ALTER {view} AS {query}"


def rename(view: Securable, to: Securable) -> str:
    return f"ALTER {view} RENAME TO {to.name}"


def create_share(share: Securable, comment: str) -> str:
    return f"CREATE {share}{_commented(comment)}"


def alter_share(share: Securable, change: Literal["ADD", "REMOVE"], view: Securable) -> str:
    return f"ALTER {share} {change} {view}"


def set_not_null(table: Securable, column: str) -> str:
    return f"ALTER {table} ALTER COLUMN {quoted(column)} SET NOT NULL"


def add_primary_key(table: Securable, name: str, columns: Iterable[str]) -> str:
    return f"ALTER {table} ADD CONSTRAINT {quoted(name)} PRIMARY KEY ({_listed(columns)})"


def add_foreign_key(
    table: Securable, name: str, columns: Iterable[str], parent: Securable, key: Iterable[str]
) -> str:
    return (
        f"ALTER {table} ADD CONSTRAINT {quoted(name)} FOREIGN KEY ({_listed(columns)}) "
        f"REFERENCES {parent.name} ({_listed(key)})"
    )


def drop_key(table: Securable, name: str) -> str:
    """With no CASCADE, which would take other people's foreign keys along."""
    return f"ALTER {table} DROP CONSTRAINT IF EXISTS {quoted(name)}"


def _listed(columns: Iterable[str]) -> str:
    return ", ".join(map(quoted, columns))


def _commented(text: str) -> str:
    return f" COMMENT {literal(text)}" if text else ""


def _pair(key: str, value: str) -> str:
    return f"({literal(key)} = {literal(value)})"
