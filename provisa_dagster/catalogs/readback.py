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
    """By full name, with a dot between levels: `PII.Sensitive`. One of our own tags that somebody
    else applied has the model's name for it."""
    terms: tuple[str, ...] = ()
    """Linked glossary terms, named like tags. One of our own glossary has its bare name."""

    @classmethod
    def of(
        cls,
        description: str | None = None,
        *,
        owners: Iterable[str | None] = (),
        tags: Iterable[str | None] = (),
        terms: Iterable[str | None] = (),
    ) -> "Described":
        """With each name once and in order, and nothing that is blank."""
        listed = (tuple(sorted(set(filter(None, names)))) for names in (owners, tags, terms))
        return cls(description if description and description.strip() else None, *listed)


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

    @classmethod
    def not_there(cls, table: str) -> "Unread":
        return cls(table, "the catalog has no such table; publish it first", absent=True)

    @classmethod
    def not_ours(cls, table: str) -> "Unread":
        return cls(table, "the catalog's table of this name is not one that we published")


@runtime_checkable
class Reader(Protocol):
    def read_back(
        self, snapshot: Snapshot, tables: Sequence[str], bound: Bindings
    ) -> Iterable[Readout | Unread]:
        """One answer for each table, by direct reads. It may raise a `CatalogError` instead."""
