"""Records how a publish, a push or a pull went, and announces each change for better or worse."""

from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum

from provisa_dagster.health.webhook import Alert, send_alert
from provisa_dagster.orgs.effective import Effective
from provisa_dagster.store.quality.health import Standing, mark_announced, note_attempt
from provisa_dagster.store.store import Store, StoreUnavailable
from provisa_dagster.transport.credential import scrub

_LONGEST_ERROR = 1000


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
        if effective.settings.webhook and standing.failing != standing.announced:
            _announce(store, effective, standing)


def _announce(store: Store, effective: Effective, standing: Standing) -> None:
    """One process claims it. If the webhook is down, the next attempt tries again."""
    claimed = mark_announced(store, standing, standing.failing)
    if claimed and not send_alert(store, effective, _alert(standing)):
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
