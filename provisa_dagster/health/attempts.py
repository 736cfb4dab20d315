"""Records how a publish, a push or a pull went, and announces each change for better or worse."""

from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum

from provisa_dagster.health.webhook import Alert, call_webhook
from provisa_dagster.orgs.effective import Effective
from provisa_dagster.orgs.export import Webhook
from provisa_dagster.orgs.org import Org
from provisa_dagster.orgs.outline import stored_outlines
from provisa_dagster.orgs.webhook import salvaged_webhook
from provisa_dagster.store.quality.health import Standing, mark_announced, note_attempt
from provisa_dagster.store.store import Store, StoreUnavailable
from provisa_dagster.transport.credential import scrub

_LONGEST_ERROR = 1000
_UNLOADABLE = "the model or the settings do not load; `provisa-dagster validate` says why"


class Activity(StrEnum):
    PUBLISH = "publish"
    PUSH = "push"
    PULL = "pull"


def record_attempt(
    store: Store,
    effective: Effective,
    catalog: str,
    activity: Activity,
    *,
    error: str | None = None,
    unmatched: int | None = None,
) -> None:
    """No `error` is a success. It never fails the work that it records.

    `unmatched` counts what the catalog had no match for; None leaves the last count.
    """
    cause = None if error is None else scrub(error)[:_LONGEST_ERROR]
    with suppress(StoreUnavailable):
        standing = note_attempt(store, effective.org, catalog, activity, cause, unmatched)
        _announce(store, effective.settings.webhook, standing)


def record_unloadable(store: Store, org: Org, name: str) -> None:
    """A publish that never got its model has failed for each target that the org last had."""
    with suppress(StoreUnavailable):
        outline = stored_outlines(store, name).get(name)
        if outline is None or outline.refusal:
            return
        webhook = salvaged_webhook(org, name)
        for catalog in outline.providers:
            standing = note_attempt(store, name, catalog, Activity.PUBLISH, _UNLOADABLE, None)
            _announce(store, webhook, standing)


def _announce(store: Store, webhook: Webhook | None, standing: Standing) -> None:
    """One process claims it. If the webhook is down, the next attempt tries again."""
    if webhook is None or standing.failing == standing.announced:
        return
    claimed = mark_announced(store, standing, standing.failing)
    if claimed and not call_webhook(store, standing.org, webhook, _alert(standing)):
        mark_announced(store, standing, not standing.failing)


def _alert(standing: Standing) -> Alert:
    way = "from" if standing.activity == Activity.PULL else "to"
    subject = f"the {standing.activity} {way} {standing.catalog}"
    detail = {
        "catalog": standing.catalog,
        "activity": standing.activity,
        "error": standing.error,
        "failing_since": _time(standing.failing_since),
        "last_success": _time(standing.last_success),
    }
    if standing.failing:
        text = f"{subject} is failing: {standing.error}"
        return Alert(f"{standing.activity}.failing", text, detail)
    return Alert(f"{standing.activity}.recovered", f"{subject} works again", detail)


def _time(seconds: float | None) -> str | None:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds") if seconds else None
