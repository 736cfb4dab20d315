"""The kinds of item, and which attributes and relations of an asset each one answers for.

An asset's links to its peers are an item of their own, an *aspect*. Collibra skips a whole command
for one bad relation, so they are sent once both ends exist, and can fail without the asset.
"""

from dataclasses import dataclass, field
from typing import Literal

from provisa_dagster.catalogs.collibra import vocabulary as words

COMMUNITY = "community"
DOMAIN = "domain"
STEWARDS = "stewards"
LOCKS = ("collibra",)
"""Two import jobs must not touch one asset or relation, so only one runs at a time."""

End = Literal["source", "target"]


@dataclass(frozen=True)
class Kind:
    attributes: tuple[str, ...] = ()
    relations: dict[str, End] = field(default_factory=dict)
    """With the end that the asset itself takes."""
    roles: tuple[str, ...] = ()
    aspect_of: str | None = None


_DESCRIBED = (words.DESCRIPTION, words.DETAILS)
KINDS = {
    "source": Kind(_DESCRIBED),
    "schema": Kind(relations={words.HAS_SCHEMA: "target"}),
    "table": Kind((*_DESCRIBED, words.GOVERNANCE), {words.CONTAINS_TABLE: "target"}),
    "column": Kind(
        (*_DESCRIBED, words.GOVERNANCE, words.DATA_TYPE, words.POSITION),
        {words.PART_OF_TABLE: "source"},
    ),
    "term": Kind((words.DEFINITION, words.TERM_ROLE, words.DETAILS)),
    "product": Kind(_DESCRIBED, roles=(words.OWNER, words.TEAM)),
    "port": Kind(relations={words.EXPOSES: "target", words.IMPLEMENTED_AS: "source"}),
    "lineage": Kind((words.TRANSFORMS,), {words.FEEDS: "target"}, aspect_of="column"),
    "relationships": Kind((words.RELATIONSHIPS,), aspect_of="table"),
    "term_links": Kind(
        (words.RELATIONSHIPS,),
        {
            words.REPRESENTS: "source",
            words.SPECIALIZES: "source",
            words.GROUPS: "target",
            words.SYNONYM: "source",
            words.RELATED: "source",
        },
        aspect_of="term",
    ),
}


def asset_kind(kind: str) -> str:
    return KINDS[kind].aspect_of or kind


def opposite(end: End) -> End:
    return "source" if end == "target" else "target"
