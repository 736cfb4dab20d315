"""An org's health as it is shown: each activity of each target, whether or not it has run."""

from dataclasses import dataclass

from provisa_dagster.catalogs.abilities import Classifies
from provisa_dagster.catalogs.registry import provider_names, provider_type
from provisa_dagster.health.attempts import Activity
from provisa_dagster.health.webhook import WEBHOOK
from provisa_dagster.orgs.outline import Outline
from provisa_dagster.store.quality.health import Standing, standings
from provisa_dagster.store.quality.receipts import Receipts, State
from provisa_dagster.store.store import Store


@dataclass(frozen=True, slots=True)
class ActivityStatus:
    catalog: str
    provider: str
    activity: Activity
    standing: Standing | None
    """None until it is first tried."""
    waiting: int | None = None
    """For a push, the results that the catalog is owed."""


@dataclass(frozen=True, slots=True)
class OrgStatus:
    org: str
    problem: str | None
    """Why its model or settings do not load."""
    activities: tuple[ActivityStatus, ...]
    webhook: Standing | None


def status_of(store: Store, outline: Outline) -> OrgStatus:
    """It reads no model, so it answers for a broken one too."""
    known = standings(store, outline.org)
    activities = []
    for catalog, provider in outline.providers.items():
        for activity in _activities(outline, catalog):
            waiting = None
            if activity is Activity.PUSH:
                tally = Receipts(store, outline.org, catalog).tally()
                waiting = tally[State.WAITING] + tally[State.REFUSED]
            standing = known.get((catalog, activity))
            activities.append(ActivityStatus(catalog, provider, activity, standing, waiting))
    return OrgStatus(outline.org, outline.problem, tuple(activities), known.get(WEBHOOK))


def _activities(outline: Outline, catalog: str) -> list[Activity]:
    provider = outline.providers[catalog]
    pulls = provider in provider_names() and isinstance(provider_type(provider), Classifies)
    done = {Activity.PUBLISH: True, Activity.PUSH: catalog in outline.pushing, Activity.PULL: pulls}
    return [activity for activity in Activity if done[activity]]
