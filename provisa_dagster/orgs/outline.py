"""The little that Dagster's definitions and the sensor need to know of an org."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from provisa_dagster.orgs.connection_outline import ConnectionOutline, connection_outline
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.problems import BadInput, OutOfReach
from provisa_dagster.store.outlines import read_outlines, write_outline
from provisa_dagster.store.store import Store

_LONGEST_PROBLEM = 4000


@dataclass(frozen=True, slots=True)
class Outline:
    """Two are equal when they give the same definitions."""

    org: str
    providers: Mapping[str, str] = field(default_factory=dict)
    """By the id of each catalog that it publishes to."""
    cron: str | None = None
    """None when it is to have no schedule."""
    timezone: str = "UTC"
    refusal: str | None = field(default=None, compare=False)
    """Why it may not export."""
    problem: str | None = field(default=None, compare=False)
    """Why it does not load. All the above is then as it last loaded."""
    revision: str | None = field(default=None, compare=False)
    """The last that the sensor made a change record of."""
    entry: dict[str, Any] | None = field(default=None, compare=False)
    """Its entry in the orgs file at that time."""
    pushing: Sequence[str] = field(default=(), compare=False)
    """The catalogs that take its quality results."""
    connections: Mapping[str, ConnectionOutline] = field(default_factory=dict)


def outline_of(org: str, loader: OrgLoader, last: Outline | None = None) -> Outline:
    """A broken model keeps its last outline. It says why in its own run, and hurts no other org."""
    try:
        effective = loader.load()
    except BadInput as error:
        return replace(last or Outline(org), problem=str(error)[:_LONGEST_PROBLEM])
    except OutOfReach:
        raise
    except Exception as error:  # such as a provider that cannot be imported
        problem = f"unexpected {type(error).__name__} while loading the model; its run says more"
        return replace(last or Outline(org), problem=problem)
    export, targets = effective.settings.export, effective.settings.targets
    return Outline(
        org,
        {name: target.catalog.provider for name, target in targets.items()},
        None if effective.refusal else export.reconcile_cron,
        export.reconcile_timezone,
        effective.refusal,
        pushing=[name for name, target in targets.items() if target.pushes_quality],
        connections={
            name: connection_outline(each) for name, each in effective.settings.connections.items()
        },
    )


def stored_outlines(store: Store, org: str | None = None) -> dict[str, Outline]:
    return {row["org"]: Outline(**row) for row in read_outlines(store, org)}


def save_outline(store: Store, outline: Outline) -> None:
    write_outline(store, **asdict(outline))
