"""Whether a target has a push coming to it."""

from collections import Counter

from provisa_dagster.health.attempts import Activity
from provisa_dagster.orgs.outline import Outline
from provisa_dagster.store.quality.health import Standing, standings
from provisa_dagster.store.quality.receipts import HELD, Receipts, State
from provisa_dagster.store.store import Store, now

_RETRY_SECONDS = (15, 600)


def due_catalogs(store: Store, outline: Outline) -> list[str]:
    """It reads no model."""
    if outline.refusal or outline.problem or not outline.pushing:
        return []
    health, moment = standings(store, outline.org), store.run(now)
    return [
        catalog
        for catalog in outline.pushing
        if is_due(
            Receipts(store, outline.org, catalog).tally(),
            health.get((catalog, Activity.PUSH)),
            health.get((catalog, Activity.PUBLISH)),
            moment,
        )
    ]


def is_due(
    tally: Counter[State], push: Standing | None, publish: Standing | None, moment: float
) -> bool:
    if push is None:
        return tally[State.WAITING] > 0
    if push.failing_since is not None:
        # Waiting as long as it has been failing doubles each wait.
        shortest, longest = _RETRY_SECONDS
        wait = min(max(push.last_attempt - push.failing_since, shortest), longest)
        is_back = publish is not None and (publish.last_success or 0) > push.last_attempt
        return is_back or moment >= push.last_attempt + wait
    # A publish follows each change of the model, and may have made a match for what is held.
    published_since = publish is not None and publish.last_attempt > push.last_attempt
    return tally[State.WAITING] > 0 or (published_since and any(tally[each] for each in HELD))
