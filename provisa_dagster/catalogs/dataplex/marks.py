"""The labels that say whose a resource is and what of the model it stands for. Pure."""

from dataclasses import dataclass

from provisa_dagster.catalogs.dataplex.names import Names
from provisa_dagster.catalogs.google import labels
from provisa_dagster.catalogs.protocol import Body

PREFIX = "provisa-"
"""Every label that starts so is ours, and no other is."""
_ORG, _NAMESPACE, _NAME = f"{PREFIX}org", f"{PREFIX}namespace", f"{PREFIX}name"


def _held(resource: Body, label: str) -> str:
    return labels.held(resource.get("labels", {}), label)


def name_of(resource: Body) -> str:
    """The model's own name for it."""
    return _held(resource, _NAME)


def merged(live: Body, ours: dict[str, str]) -> dict[str, str]:
    theirs = {k: v for k, v in live.get("labels", {}).items() if not k.startswith(PREFIX)}
    return theirs | ours


@dataclass(frozen=True)
class Marks:
    names: Names
    adopt: bool

    def labels(self, name: str) -> dict[str, str]:
        return (
            labels.holding(_ORG, self.names.org)
            | labels.holding(_NAMESPACE, self.names.namespace)
            | labels.holding(_NAME, name)
        )

    def is_ours(self, resource: Body) -> bool:
        mark = _held(resource, _ORG), _held(resource, _NAMESPACE)
        return mark == (self.names.org, self.names.namespace)

    def may_write(self, resource: Body) -> bool:
        """Another org's resource is never adopted."""
        return self.is_ours(resource) or (self.adopt and not _held(resource, _ORG))
