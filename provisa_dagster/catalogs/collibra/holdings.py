"""What our community holds, as read at the start of a publish and kept up with our writes."""

from dataclasses import dataclass, field
from typing import NamedTuple

from provisa_dagster.catalogs.collibra import kinds, names
from provisa_dagster.catalogs.collibra.marks import Mark
from provisa_dagster.catalogs.collibra.vocabulary import Row


class Value(NamedTuple):
    id: str
    text: str
    created_by: str | None
    modified_by: str | None


class Link(NamedTuple):
    id: str
    other_id: str
    created_by: str | None


@dataclass(slots=True)
class Asset:
    name: str
    domain: str | None
    """Its domain's name; None if it was moved out of our community."""
    id: str | None = None
    """None for one that this publish created, since a job tells no ids."""
    display_name: str | None = None
    type_id: str | None = None
    status_id: str | None = None
    mark: Mark | None = None
    """Only ever our own."""
    marked_by: str | None = None
    values: dict[str, list[Value]] = field(default_factory=dict)
    links: dict[str, list[Link]] = field(default_factory=dict)
    """Those at which it takes the end that `kinds` gives."""
    tags: set[str] = field(default_factory=set)
    """Those with our prefix."""


@dataclass
class Holdings:
    community: str
    community_id: str | None = None
    domains: dict[str, Row] = field(default_factory=dict)
    by_name: dict[tuple[str | None, str], Asset] = field(default_factory=dict)
    """All in our community, by domain and name."""
    ours: dict[str, Asset] = field(default_factory=dict)
    """By key, the retired ones too."""

    def subject(self, key: str) -> Asset | None:
        """The asset of ours that an item is, or is an aspect of."""
        kind, name = names.split_key(key)
        return self.ours.get(names.key(kinds.asset_kind(kind), name))

    def domain_reference(self, name: str | None) -> Row:
        return {"name": name, "community": {"name": self.community}}

    def reference(self, asset: Asset) -> Row:
        if asset.id:
            return {"id": asset.id}
        return {"name": asset.name, "domain": self.domain_reference(asset.domain)}
