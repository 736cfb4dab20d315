"""The governed model, validated and normalised.

A table is always named `source.schema.table`, and every name here points into the same model.
Connection details, mask bodies and row filters are not kept.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

from pydantic import SecretStr

from provisa_dagster.model.document import Document
from provisa_dagster.names.languages import DEFAULT_CONVENTION
from provisa_dagster.names.tables import TableIndex
from provisa_dagster.problems import Notice

Grants = tuple[str, ...]
"""Each entry is a role, `*`, or a composite `a+b`."""

EVERY = "*"


@dataclass(frozen=True, slots=True)
class Source:
    id: str
    type: str
    description: str = ""
    cache_ttl: int | None = None
    database: str | None = None
    """Kept for a BigQuery source only, where it is the project."""
    built_in: bool = False
    naming_convention: str = DEFAULT_CONVENTION
    """Its own, or else the model's."""


@dataclass(frozen=True, slots=True)
class Domain:
    id: str
    description: str = ""
    steward: str | None = None
    """As written. `Access.steward` gives the inherited one."""
    parent: str | None = None
    built_in: bool = False


@dataclass(frozen=True, slots=True)
class Role:
    id: str
    domain_access: tuple[str, ...] = ()
    capabilities: tuple[str, ...] = ()
    description: str = ""
    parent: str | None = None
    built_in: bool = False
    """Built in, and not replaced by a declaration."""
    declared: bool = False
    derived: bool = False
    named: bool = False
    """A grant, mask, row rule, owner, steward or another role names it."""


@dataclass(frozen=True, slots=True)
class Member:
    id: str
    email: str | None = None
    roles: tuple[str, ...] = ()
    expires: datetime | None = None
    """The first instant at which the grant is void. It has a time zone."""

    def in_force(self, now: datetime) -> bool:
        return self.expires is None or now < self.expires


@dataclass(frozen=True, slots=True)
class MaskEntry:
    to: Grants
    type: str | None
    """None means that these roles read the column in clear."""


@dataclass(frozen=True, slots=True)
class Part:
    """A part of a JSON column. An empty `visible_to` inherits from what holds it."""

    name: str
    type: str = "string"
    alias: str | None = None
    description: str | None = None
    visible_to: Grants = ()
    parts: tuple["Part", ...] = ()


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    visible_to: Grants
    data_type: str | None = None
    alias: str | None = None
    description: str | None = None
    primary_key: bool = False
    scope: str = "domain"
    """`domain`, `public` or `restricted`."""
    parameter: bool = False
    """An argument of the call to the source, not data."""
    masks: tuple[MaskEntry, ...] = ()
    parts: tuple[Part, ...] = ()
    terms: tuple[str, ...] = ()
    """Linked by name, beside the one that it derives. A link never approves a term."""


@dataclass(frozen=True, slots=True)
class ViewMetrics:
    metrics: tuple[str, ...]
    dimensions: tuple[str, ...]
    filters: tuple[str, ...] = field(default=(), repr=False)


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    source: str
    schema: str
    table: str
    domain: str
    columns: tuple[Column, ...]
    alias: str | None = None
    description: str | None = None
    draft: bool = False
    product: str | None = None
    exported: bool = False
    """In a product, or marked with the older `data_product: true`."""
    cache_ttl: int | None = None
    """As written: None inherits the source's, and -1 never expires."""
    view_sql: str | None = field(default=None, repr=False)
    view_metrics: ViewMetrics | None = None
    materialize: bool = False
    derived_tags: tuple[str, ...] = ()
    """Any of `fact`, `dimension` and `data_quality`."""
    observes: str | None = None
    """For quality or profiler results, the table that they are about."""
    owners: tuple[str, ...] = ()
    """Member ids or e-mail addresses. A settings file may hold the members, so none is checked."""
    terms: tuple[str, ...] = ()
    """As a column's."""
    naming_convention: str = DEFAULT_CONVENTION
    """Its own, or else its source's."""

    @property
    def business_name(self) -> str:
        return self.alias or self.table

    @property
    def is_view(self) -> bool:
        return self.view_sql is not None or self.view_metrics is not None


@dataclass(frozen=True, slots=True)
class Check:
    """One check of a quality contract. `table` is the observed table."""

    table: str
    column: str | None
    checker: str
    type: str
    severity: str
    body: Mapping[str, Any] = field(repr=False)
    """Soda: what stands under the check's type. Great Expectations: its `kwargs`."""
    results_table: str
    context: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """What else the contract says that bears on this check, such as a `filter`."""


@dataclass(frozen=True, slots=True)
class Metric:
    name: str
    expression: str = field(repr=False)
    description: str = ""
    visible_to: Grants = ()


@dataclass(frozen=True, slots=True)
class Product:
    id: str
    domain: str
    name: str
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
    custom_properties: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Junction:
    table: str
    source_columns: tuple[str, ...]
    target_columns: tuple[str, ...]
    type_column: str | None = None
    type_value: str | None = None


@dataclass(frozen=True, slots=True)
class Relationship:
    id: str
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

    @property
    def kind(self) -> Literal["direct", "junction", "computed"]:
        if self.target is None:
            return "computed"
        return "direct" if self.via is None else "junction"


@dataclass(frozen=True, slots=True)
class RowRule:
    role: str
    scope: Literal["table", "domain", "tag"]
    target: str
    """A table's name, a domain's id or a tag's id."""


@dataclass(frozen=True, slots=True)
class Tag:
    id: str
    description: str = ""
    applies_to: tuple[str, ...] = ()
    needs_parameter: bool = False
    sensitive: bool = False
    built_in: bool = False


@dataclass(frozen=True, slots=True)
class Assignment:
    tag: str
    object_type: str
    """`source`, `table`, `column`, `relationship` or `product`."""
    target: str
    """The object's id; for a table or a column, the table's name."""
    column: str | None = None
    parameter: str | None = None
    reason: str | None = None
    expires_on: str | None = None


@dataclass(frozen=True, slots=True)
class TermEdge:
    to: str
    type: str


@dataclass(frozen=True, slots=True)
class Term:
    name: str
    domains: tuple[str, ...]
    definition: str | None = None
    edges: tuple[TermEdge, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Each mapping is by id or name, in the order written, and includes what is built in."""

    org: str
    revision: str
    settings: Document
    """Only `catalogs`, `metadata_export` and `connections`, as written."""
    environment: str
    engine_kind: str
    engine_url: SecretStr | None
    """Its references are unresolved."""
    mail_base_url: str
    sources: Mapping[str, Source]
    domains: Mapping[str, Domain]
    roles: Mapping[str, Role]
    role_attributes: tuple[str, ...]
    """Each yields the roles `<attribute>` and `<attribute>__<value>`."""
    members: tuple[Member, ...]
    tables: Mapping[str, Table]
    products: Mapping[str, Product]
    relationships: tuple[Relationship, ...]
    row_rules: tuple[RowRule, ...]
    tags: Mapping[str, Tag]
    assignments: tuple[Assignment, ...]
    terms: tuple[Term, ...]
    metrics: Mapping[str, Metric]
    checks: tuple[Check, ...]
    warnings: tuple[Notice, ...]
    public_url: str | None = None
    """Where products' links lead, in place of `mail_base_url`."""

    @cached_property
    def table_index(self) -> TableIndex[Table]:
        return TableIndex(self.tables.values(), self.org)

    def role(self, role_id: str) -> Role | None:
        """The role of that id, which may be a derived one that the model never names."""
        return self.roles.get(role_id) or derived_role(role_id, self.role_attributes)


def derived_role(role_id: str, attributes: tuple[str, ...]) -> Role | None:
    for attribute in attributes:
        if role_id == attribute or role_id.removeprefix(f"{attribute}__") not in (role_id, ""):
            return Role(role_id, derived=True)
    return None
