"""Reading a catalog's own words back. A client with the ability has the method named here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from provisa_dagster.catalogs.protocol import Bindings
from provisa_dagster.snapshot.types import Snapshot


@dataclass(frozen=True, slots=True)
class Described:
    """What people or other tools say of a table or a column. What we published is left out."""

    description: str | None = None
    """As plain text or Markdown, without what we add to one. It may equal the model's."""
    owners: tuple[str, ...] = ()
    """Each is an email address where the catalog gives one, or else a user's or a group's name."""
    tags: tuple[str, ...] = ()
    """By full name, with a dot between levels: `PII.Sensitive`."""
    terms: tuple[str, ...] = ()
    """Linked glossary terms, named like tags. One of our own glossary has its bare name."""


@dataclass(frozen=True, slots=True)
class Readout:
    table: str
    itself: Described
    columns: Mapping[str, Described] = field(default_factory=dict)
    """By the model's name of each column that the snapshot has."""


@dataclass(frozen=True, slots=True)
class Unread:
    table: str
    message: str
    absent: bool = False
    """The catalog answered that it has no such table. Otherwise nothing is known of it."""


@runtime_checkable
class Reader(Protocol):
    def read_back(
        self, snapshot: Snapshot, tables: Sequence[str], bound: Bindings
    ) -> Iterable[Readout | Unread]:
        """One answer for each table, by direct reads. It may raise a `CatalogError` instead."""
