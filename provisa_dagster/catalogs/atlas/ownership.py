"""Which entities, glossaries and terms are ours."""

from dataclasses import dataclass

from provisa_dagster.catalogs.atlas.names import Names
from provisa_dagster.catalogs.protocol import Body

ORG = "provisaOrg"
"""Our mark: a custom attribute of an entity, an additional attribute of a glossary or a term."""
ENTRY_SOURCE = "Provisa"
"""The `source` of our term relations and assignments."""


@dataclass(frozen=True, slots=True)
class Owner:
    org: str
    names: Names
    adopts: bool

    def owns(self, live: Body) -> bool:
        marks = live.get("customAttributes") or live.get("additionalAttributes") or {}
        return marks.get(ORG) == self.org

    def may_write(self, live: Body | None) -> bool:
        return live is None or self.adopts or self.owns(live)


def is_our_entry(end: Body) -> bool:
    attributes = (end.get("relationshipAttributes") or {}).get("attributes") or {}
    return attributes.get("source") == ENTRY_SOURCE
