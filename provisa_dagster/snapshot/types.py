"""The snapshot: all that a provider is ever handed.

No field here can hold a mask, a row filter, a host, a credential or a view's SQL. Keep it so.
A table is always named `source.schema.table`. Every name in a snapshot points into that snapshot.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar

SignalKind = Literal["masked", "rls_restricted", "visibility_restricted"]
TermRole = Literal["class", "property", "concept"]
Unshareable = Literal[
    "masked",
    "withheld_part",
    "derived_from_protected",
    "row_rule",
    "unresolved_lineage",
    "awaiting_consent",
]


@dataclass(frozen=True, slots=True)
class Tag:
    """A tag as assigned to one thing. `entity:customer` has the id `entity` and a parameter."""

    id: str
    parameter: str | None = None
    reason: str | None = None
    expires_on: str | None = None

    @property
    def label(self) -> str:
        return self.id if self.parameter is None else f"{self.id}:{self.parameter}"


@dataclass(frozen=True, slots=True)
class TagDefinition:
    id: str
    uri: str
    description: str = ""
    sensitive: bool = False


@dataclass(frozen=True, slots=True)
class Person:
    """A member whose grant is in force."""

    id: str
    email: str | None = None

    @property
    def handle(self) -> str:
        """What a catalog knows them by."""
        return self.email or self.id


@dataclass(frozen=True, slots=True)
class Source:
    id: str
    uri: str
    type: str
    description: str = ""
    tags: tuple[Tag, ...] = ()


@dataclass(frozen=True, slots=True)
class Domain:
    id: str
    uri: str
    description: str = ""
    parent: str | None = None
    steward: str | None = None
    """A role or user id, inherited from the nearest ancestor that has one."""
    stewards: tuple[Person, ...] = ()
    """The members that `steward` stands for."""
    pending: bool = False
    """No steward is named yet."""


@dataclass(frozen=True, slots=True)
class Part:
    """A served part of a JSON column."""

    name: str
    type: str
    alias: str | None = None
    description: str | None = None
    parts: tuple["Part", ...] = ()


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    uri: str
    data_type: str | None = None
    alias: str | None = None
    description: str | None = None
    primary_key: bool = False
    """False for every part of a key that has a withheld part."""
    tags: tuple[Tag, ...] = ()
    parts: tuple[Part, ...] = ()
    unshareable: Unshareable | None = None


@dataclass(frozen=True, slots=True)
class Address:
    """The warehouse object that holds a table's rows."""

    platform: Literal["snowflake", "databricks", "bigquery"]
    database: str | None
    """None is the database, catalog or project that the engine's own URL names."""
    schema: str
    name: str
    kind: Literal["table", "view"]
    storage: str
    """`replica`, `materialized`, or the type of the source that is read in place."""


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    uri: str
    source: str
    schema: str
    table: str
    domain: str
    columns: tuple[Column, ...]
    kind: Literal["table", "view", "materialized_view"] = "table"
    alias: str | None = None
    description: str | None = None
    product: str | None = None
    freshness_seconds: int | None = None
    tags: tuple[Tag, ...] = ()
    address: Address | None = None
    unshareable: Unshareable | None = None
    owners: tuple[Person, ...] = ()
    """Its own, beside the stewards of its domain."""
    locked: bool = False
    """The catalog keeps the descriptions that it has for the table and its columns."""

    @property
    def business_name(self) -> str:
        return self.alias or self.table


@dataclass(frozen=True, slots=True)
class Product:
    id: str
    uri: str
    name: str
    domain: str
    members: tuple[str, ...]
    documentation_url: str
    publish: bool = False
    purpose: str = ""
    limitations: str = ""
    usage: str = ""
    version: str | None = None
    status: str | None = None
    sla: str | None = None
    support: str | None = None
    support_contact: str | None = None
    owner_role: str | None = None
    team_role: str | None = None
    owners: tuple[Person, ...] = ()
    team: tuple[Person, ...] = ()
    custom_properties: Mapping[str, Any] = field(default_factory=dict)
    tags: tuple[Tag, ...] = ()


@dataclass(frozen=True, slots=True)
class Junction:
    table: str
    source_columns: tuple[str, ...]
    target_columns: tuple[str, ...]
    type_column: str | None = None
    type_value: str | None = None


@dataclass(frozen=True, slots=True)
class Relationship:
    """A modelled join. Only a `direct` one pairs its columns as a foreign key would."""

    id: str
    uri: str
    kind: Literal["direct", "junction", "computed"]
    source: str
    source_columns: tuple[str, ...]
    target: str | None
    """None for a computed relationship, whose target is a function."""
    target_columns: tuple[str, ...]
    cardinality: str
    alias: str | None = None
    owner: str | None = None
    version: int = 1
    needs_review: bool = False
    via: Junction | None = None
    tags: tuple[Tag, ...] = ()


@dataclass(frozen=True, slots=True)
class ColumnName:
    table: str
    column: str


@dataclass(frozen=True, slots=True)
class Edge:
    """Values flow from `source` into `target`, through the named functions."""

    source: ColumnName
    target: ColumnName
    transforms: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Signal:
    """The fact that a rule governs a table or a column, without the rule's body."""

    asset: str
    signal: SignalKind
    rule_id: str
    restricted_roles: tuple[str, ...]
    exempt_roles: tuple[str, ...]
    table: str
    column: str | None = None


@dataclass(frozen=True, slots=True)
class TermRelation:
    type: str
    to: str


@dataclass(frozen=True, slots=True)
class Term:
    """An approved term. A class is assigned to `tables`, a property to `columns`."""

    name: str
    uri: str
    definition: str
    role: TermRole
    domains: tuple[str, ...] = ()
    relations: tuple[TermRelation, ...] = ()
    tables: tuple[str, ...] = ()
    columns: tuple[ColumnName, ...] = ()


@dataclass(frozen=True, slots=True)
class Check:
    """A quality check on a table or one of its columns."""

    id: str
    table: str
    column: str | None
    checker: str
    type: str
    severity: str
    body: Mapping[str, Any] | None = None
    """As its checker wrote it; None when it could reveal something protected."""
    results_table: str | None = None


@dataclass(frozen=True, slots=True)
class Assertion:
    """A check whose results are delivered. No field here can hold a value from the data."""

    check_id: str
    table: str
    column: str | None
    name: str
    kind: str
    dimension: str | None = None


_T = TypeVar("_T")


def _grouped(things: Iterable[_T], key: Callable[[_T], str]) -> dict[str, list[_T]]:
    groups: dict[str, list[_T]] = {}
    for thing in things:
        groups.setdefault(key(thing), []).append(thing)
    return groups


@dataclass(frozen=True)
class Snapshot:
    org: str
    role: str
    sources: tuple[Source, ...] = ()
    domains: tuple[Domain, ...] = ()
    products: tuple[Product, ...] = ()
    tables: tuple[Table, ...] = ()
    relationships: tuple[Relationship, ...] = ()
    lineage: tuple[Edge, ...] = ()
    signals: tuple[Signal, ...] = ()
    terms: tuple[Term, ...] = ()
    tags: tuple[TagDefinition, ...] = ()
    checks: tuple[Check, ...] = ()
    assertions: tuple[Assertion, ...] = ()
    """Empty unless the target sets `push_quality`."""

    @cached_property
    def table_named(self) -> Mapping[str, Table]:
        return {table.name: table for table in self.tables}

    @cached_property
    def source_named(self) -> Mapping[str, Source]:
        return {source.id: source for source in self.sources}

    @cached_property
    def domain_named(self) -> Mapping[str, Domain]:
        return {domain.id: domain for domain in self.domains}

    @cached_property
    def product_named(self) -> Mapping[str, Product]:
        return {product.id: product for product in self.products}

    @cached_property
    def signals_by_table(self) -> Mapping[str, list[Signal]]:
        """A table's own signals and those of its columns."""
        return _grouped(self.signals, lambda signal: signal.table)

    @cached_property
    def edges_by_view(self) -> Mapping[str, list[Edge]]:
        return _grouped(self.lineage, lambda edge: edge.target.table)

    @cached_property
    def relationships_by_source(self) -> Mapping[str, list[Relationship]]:
        return _grouped(self.relationships, lambda relationship: relationship.source)

    @cached_property
    def checks_by_table(self) -> Mapping[str, list[Check]]:
        return _grouped(self.checks, lambda check: check.table)
