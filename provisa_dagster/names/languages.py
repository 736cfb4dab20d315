"""What a table is called in SQL, GraphQL and Cypher. Its alias, if it has one, is its name."""

import re
from collections.abc import Callable
from typing import Literal, Protocol

from provisa_dagster.names.spelling import camel_case, pascal_case, snake_case, sql_domain

Language = Literal["sql", "graphql", "cypher"]
LANGUAGES: tuple[Language, ...] = ("sql", "graphql", "cypher")

CONVENTIONS: dict[str, Callable[[str], str]] = {
    "camelCase": camel_case,
    "PascalCase": pascal_case,
    "snake_case": snake_case,
    "none": lambda name: re.sub(r"\W", "_", name),
}
DEFAULT_CONVENTION = "camelCase"

_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_SQL_PART = r'"(?:[^"]|"")+"|`[^`]+`|[^."`]+'
_SQL_NAME = re.compile(rf"(?:{_SQL_PART})(?:\.(?:{_SQL_PART}))*")


class Named(Protocol):
    @property
    def source(self) -> str: ...
    @property
    def schema(self) -> str: ...
    @property
    def table(self) -> str: ...
    @property
    def domain(self) -> str: ...
    @property
    def alias(self) -> str | None: ...
    @property
    def naming_convention(self) -> str:
        """Its own, or else its source's, or else the model's."""


def to_query_name(table: Named, language: Language) -> str:
    parts = query_parts(table, language)
    return ".".join(map(_quoted, parts)) if language == "sql" else parts[0]


def query_parts(table: Named, language: Language) -> tuple[str, ...]:
    if language == "sql":
        name, schema = table.alias or snake_case(table.table), sql_domain(table.domain)
        return (schema, name) if schema else (name,)
    field = CONVENTIONS[table.naming_convention](table.alias or table.table)
    name = field if language == "graphql" else pascal_case(field)
    return (name if _IDENTIFIER.fullmatch(name) else f"_{name}",)


def parts_in(written: str, language: Language) -> tuple[str, ...]:
    """A name as a query has it, less the quotes, and the colon before a Cypher label."""
    if language != "sql":
        return (written.removeprefix(":").strip("`"),)
    if not _SQL_NAME.fullmatch(written):
        return (written,)
    return tuple(map(_unquoted, re.findall(_SQL_PART, written)))


def convention_named(written: str) -> str | None:
    """`snake`, `camel_case` and `Pascal Case` are spellings too."""

    def stem(name: str) -> str:
        return re.sub(r"[\W_]|case$", "", name.lower())

    return next((name for name in CONVENTIONS if stem(name) == stem(written)), None)


def _quoted(part: str) -> str:
    return part if _IDENTIFIER.fullmatch(part) else '"' + part.replace('"', '""') + '"'


def _unquoted(part: str) -> str:
    return part[1:-1].replace('""', '"') if part[0] in '"`' else part
