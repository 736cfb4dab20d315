"""What an extraction found. It is metadata only: no field here holds a value from a row."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Kind = Literal["table", "view", "materialized_view", "partitioned_table", "foreign_table"]


@dataclass(frozen=True, slots=True, order=True)
class Relation:
    """A table's name, spelt exactly as its database spells it."""

    schema: str
    name: str
    database: str = ""
    """Only where one connection spans several, as Unity Catalog's catalogs."""

    def __str__(self) -> str:
        return ".".join(filter(None, (self.database, self.schema, self.name)))


@dataclass(frozen=True, slots=True)
class FoundColumn:
    name: str
    type: str
    nullable: bool = True
    comment: str | None = None
    identity: str | None = None
    """What the database keeps through a rename, if anything."""


@dataclass(frozen=True, slots=True)
class ForeignKey:
    name: str
    columns: tuple[str, ...]
    target: Relation
    target_columns: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Keys:
    primary: tuple[str, ...] = ()
    unique: tuple[tuple[str, ...], ...] = ()
    foreign: tuple[ForeignKey, ...] = ()


@dataclass(frozen=True, slots=True)
class FoundTable:
    relation: Relation
    columns: tuple[FoundColumn, ...]
    kind: Kind = "table"
    comment: str | None = None
    view_sql: str | None = None
    """In the connector's dialect."""
    keys: Keys | None = Keys()
    """None when they could not be read."""
    identity: str | None = None
    location: str | None = None
    """Its path within a lake."""
    origin: str | None = None
    """What makes it, such as a dbt `model` or `seed`."""
    queries: int | None = None
    """How often it was read lately."""


@dataclass(frozen=True, slots=True)
class Flow:
    """Lineage that the source itself records. A plain text names something outside it."""

    source: Relation | str
    target: Relation | str
    source_column: str | None = None
    target_column: str | None = None


@dataclass(frozen=True, slots=True)
class FoundTest:
    """A test that another tool defines, and its last result if it ran."""

    id: str
    relation: Relation
    column: str | None
    name: str
    kind: str
    status: Literal["pass", "warn", "fail"] | None = None
    at: datetime | None = None
    failures: int | None = None


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A part that is there and could not be read, so it is not gone. None stands for all."""

    message: str
    database: str | None = None
    schema: str | None = None
    name: str | None = None


@dataclass(frozen=True, slots=True)
class Extraction:
    tables: tuple[FoundTable, ...]
    lineage: tuple[Flow, ...] = ()
    tests: tuple[FoundTest, ...] = ()
    unreadable: tuple[Unreadable, ...] = ()
    warnings: tuple[str, ...] = ()
    source_type: str | None = None
    """In place of the connector's, where only the source can tell."""
