"""The kinds of item, and the aspects that each has a part in."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.catalogs.results import ASSERTION

TABLE = "table"
ATTACHED = "attached_table"
TAG = "tag"
DOMAIN = "domain"
PRODUCT = "product"
NODE = "glossary_node"
TERM = "term"

_RETIRED = "Retired"
_REMOVED = {"status": {"removed": True}}


@dataclass(frozen=True, slots=True)
class Kind:
    entity: str
    marked_in: str
    """The aspect that carries our mark."""
    others: tuple[str, ...]
    emptied: Mapping[str, Body] = field(default_factory=dict)
    """What a retired one says. Our part of every other aspect is removed."""
    consulted: tuple[str, ...] = ()
    """Aspects that are read and never written."""

    @property
    def written(self) -> tuple[str, ...]:
        return (self.marked_in, *self.others)


_ANNOTATIONS = ("globalTags", "glossaryTerms", "upstreamLineage")

KINDS = {
    TABLE: Kind(
        "dataset",
        "datasetProperties",
        ("schemaMetadata", "subTypes", "status", "ownership", "domains", *_ANNOTATIONS),
        _REMOVED,
        consulted=("editableDatasetProperties", "editableSchemaMetadata"),
    ),
    # A crawler replaces `datasetProperties`, so the mark goes where it does not write.
    ATTACHED: Kind(
        "dataset",
        "documentation",
        ("editableDatasetProperties", "editableSchemaMetadata", "ownership", *_ANNOTATIONS),
    ),
    # A tag has no custom properties.
    TAG: Kind(
        "tag",
        "ownership",
        ("tagProperties", "status"),
        {"tagProperties": {"name": _RETIRED}, **_REMOVED},
    ),
    DOMAIN: Kind(
        "domain",
        "domainProperties",
        ("ownership",),
        {"domainProperties": {"name": _RETIRED}},
        consulted=("institutionalMemory", "structuredProperties"),
    ),
    PRODUCT: Kind(
        "dataProduct",
        "dataProductProperties",
        ("status", "ownership", "domains", "globalTags"),
        _REMOVED,
    ),
    ASSERTION: Kind("assertion", "assertionInfo", ("status", "dataPlatformInstance")),
    NODE: Kind(
        "glossaryNode",
        "glossaryNodeInfo",
        ("status",),
        {"glossaryNodeInfo": {"name": _RETIRED, "definition": ""}, **_REMOVED},
    ),
    TERM: Kind(
        "glossaryTerm",
        "glossaryTermInfo",
        ("status", "glossaryRelatedTerms"),
        {
            "glossaryTermInfo": {"name": _RETIRED, "definition": "", "termSource": "INTERNAL"},
            **_REMOVED,
        },
    ),
}
