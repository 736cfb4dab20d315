"""A catalog as its users see it, through the vendor's own API and never through our client.

One view serves a provider's fake, its real server and any server that a user names. It implements
the methods that its `Ability` flags promise. Text is returned as the model wrote it: undo the
vendor's escaping, and take off what we append. Return duplicates as they are, so they get noticed.
"""

from dataclasses import dataclass
from datetime import datetime
from enum import Flag, auto
from functools import cache
from typing import NamedTuple

import httpx

from tests.servers.fake import OBSERVER


class Ability(Flag):
    """What a catalog can hold or do. All have `tables` (their names at least) and `text`."""

    DESCRIPTIONS = auto()
    """Of tables, and of columns where it has those."""
    COLUMNS = auto()
    COLUMN_TYPES = auto()
    SIGNALS = auto()
    """With rule id and roles; those of columns only with `COLUMNS`."""
    TAGS = auto()
    """The model's tags on tables."""
    COLUMN_TAGS = auto()
    LINEAGE = auto()
    RELATIONSHIPS = auto()
    TERMS = auto()
    PRODUCTS = auto()
    CONTRACTS = auto()

    MARKS = auto()
    """Our mark can be read back, so `owned()` finds what a lost store forgot."""
    HISTORY = auto()
    """It keeps past versions that we cannot erase, so withholding a table gives a warning."""
    SHARES_ROWS = auto()
    """It exposes rows, so it gets no column that is masked and no table under a row rule."""
    STORED_ONLY = auto()
    """It points at warehouse objects, so a plain view is left out with a warning."""

    ADD_TAG = auto()
    ADD_OWNER = auto()
    EDIT_DESCRIPTION = auto()
    REMOVE_TAG = auto()
    DELETE_TABLE = auto()
    CREATE_UNMARKED = auto()
    """With `DELETE_TABLE`, which is how the suite cleans it up."""
    ADOPT = auto()
    """`adopt: true` takes an unmarked table over."""


class Signal(NamedTuple):
    kind: str
    rule_id: str
    restricted_roles: frozenset[str]
    exempt_roles: frozenset[str]
    column: str | None = None


class Column(NamedTuple):
    name: str
    type: str | None = None
    """The model's own type text."""
    description: str | None = None
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    name: str
    """`source.schema.table`"""
    id: str | None = None
    """The catalog's own id for it, if it gives one."""
    description: str | None = None
    columns: tuple[Column, ...] = ()
    signals: tuple[Signal, ...] = ()
    """Its own and its columns'."""
    tags: tuple[str, ...] = ()
    """Ours by the model's tag id, and a steward's as `add_tag` was given them. No signals."""
    owners: tuple[str, ...] = ()
    """At least those that `add_owner` was given."""

    def column(self, name):
        (found,) = (column for column in self.columns if column.name == name)
        return found


class Edge(NamedTuple):
    source_table: str
    source_column: str
    target_table: str
    target_column: str


class Relationship(NamedTuple):
    source_table: str
    target_table: str


class Run(NamedTuple):
    at: datetime
    passed: bool
    metric: float | None = None
    link: str | None = None


class Assertion(NamedTuple):
    table: str
    column: str | None
    name: str
    id: str
    """The catalog's own."""
    runs: tuple[Run, ...]
    """Oldest first."""


class Product(NamedTuple):
    id: str
    members: frozenset[str]


@dataclass(frozen=True)
class Place:
    """One org's part of one catalog."""

    settings: dict
    """Top-level settings with one catalog and one target, references resolved."""
    org: str

    @property
    def catalog(self):
        return self.settings["catalogs"][0]

    @property
    def target(self):
        return self.settings["metadata_export"]["targets"][0]

    @property
    def namespace(self):
        return self.catalog.get("namespace") or self.org


# Loading the authorities takes longer than most cases do.
_trusted_authorities = cache(httpx.create_ssl_context)


def observer(base_url, *, headers=None, **options):
    """An HTTP client that a fake neither counts nor troubles."""
    headers = {"User-Agent": OBSERVER, **(headers or {})}
    options = {"timeout": 60, "verify": _trusted_authorities(), **options}
    return httpx.Client(base_url=base_url, headers=headers, **options)


class CatalogView:
    """Sees only its own place. A table is always named `source.schema.table`."""

    def __init__(self, place: Place):
        self.place = place

    def prepare(self, model: dict):
        """Called before each publish, to create what we never do: landed tables, users, domains."""

    def close(self):
        """Remove what `prepare` and the steward's actions made, and close connections."""

    def tables(self) -> list[Table]:
        """The live ones, ours or not; an empty list if nothing was ever published here."""
        raise NotImplementedError

    def text(self) -> str:
        """All that is readable now, soft-deleted assets included, but not their past versions."""
        raise NotImplementedError

    def lineage(self) -> list[Edge]:
        raise NotImplementedError

    def relationships(self) -> list[Relationship]:
        raise NotImplementedError

    def terms(self) -> list[str]:
        """Their names, as the model spells them."""
        raise NotImplementedError

    def products(self) -> list[Product]:
        raise NotImplementedError

    def contracts(self) -> list[dict]:
        """The ODCS documents, as the catalog gives them back."""
        raise NotImplementedError

    def assertions(self) -> list[Assertion]:
        """For a provider that takes results."""
        raise NotImplementedError

    # What a steward does, each under the ability of the same name.

    def add_tag(self, table: str, tag: str):
        raise NotImplementedError

    def add_owner(self, table: str, owner: str):
        raise NotImplementedError

    def edit_description(self, table: str, description: str):
        raise NotImplementedError

    def remove_tag(self, table: str, tag: str):
        """Take off one of ours."""
        raise NotImplementedError

    def delete_table(self, table: str):
        raise NotImplementedError

    def create_unmarked(self, table: str, description: str):
        """Make a table without our mark where ours would go. Its name has just two dots."""
        raise NotImplementedError

    # More that a steward does, for a provider that reads back.

    def edit_column_description(self, table: str, column: str, description: str):
        """With `COLUMNS`."""
        raise NotImplementedError

    def tag_column(self, table: str, column: str, tag: str):
        """With `COLUMN_TAGS`. The tag is the steward's own, such as `PII.Sensitive`."""
        raise NotImplementedError

    def untag_column(self, table: str, column: str, tag: str):
        """Undoes `tag_column`, for a provider that classifies."""
        raise NotImplementedError

    def link_term(self, table: str, column: str, term: str):
        """With `COLUMNS` and `TERMS`. The term is one that we published."""
        raise NotImplementedError
