"""The little that Dagster's definitions need to know of an org."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.problems import BadInput


@dataclass(frozen=True, slots=True)
class Outline:
    org: str
    providers: Mapping[str, str] = field(default_factory=dict)
    """By the id of each catalog that it publishes to."""


def outline_of(org: str, loader: OrgLoader) -> Outline:
    """A broken model has no targets here. It says why in its own run, and hurts no other org."""
    try:
        targets = loader.load().settings.targets
    except BadInput:
        return Outline(org)
    return Outline(org, {name: target.catalog.provider for name, target in targets.items()})
