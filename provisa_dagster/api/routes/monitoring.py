"""How each catalog is doing, for the page and for Prometheus."""

from datetime import datetime

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse, Response
from prometheus_client import CONTENT_TYPE_LATEST

from provisa_dagster.api.access import METRICS, Asker, Caller
from provisa_dagster.api.refusals import Refuse
from provisa_dagster.api.shapes import Shape
from provisa_dagster.health.attempts import Activity
from provisa_dagster.health.metrics import exposition
from provisa_dagster.health.status import ActivityStatus, status_of
from provisa_dagster.health.webhook import WEBHOOK, Alert, send_alert
from provisa_dagster.orgs.outline import Outline, outline_of, stored_outlines
from provisa_dagster.publish.changes import daemon_alive
from provisa_dagster.store.quality.health import Standing, standings

router = APIRouter(tags=["Health"])


class Attempts(Shape):
    last_attempt: datetime | None = None
    last_success: datetime | None = None
    failing_since: datetime | None = None
    """Null unless the last attempt failed."""
    error: str | None = None


class ActivityHealth(Attempts):
    catalog: str
    provider: str
    activity: Activity
    unmatched: int | None
    """The tables and columns that had no match. Null for a publish, and before the first count."""
    waiting: int | None
    """For a push, the results that the catalog is owed."""


class OrgHealth(Shape):
    broken: bool
    """The model or the settings do not load."""
    daemon: bool
    activities: list[ActivityHealth]
    webhook: Attempts | None
    """Null if none is set."""


@router.get("/admin/health")
def read_health(caller: Asker) -> OrgHealth:
    """Each target's publish, and its push and pull if it has them."""
    last = stored_outlines(caller.store, caller.name).get(caller.name)
    status = status_of(caller.store, outline_of(caller.name, caller.loader, last))
    has_webhook = not status.problem and caller.loader.load().settings.webhook
    return OrgHealth(
        broken=status.problem is not None,
        daemon=daemon_alive(caller.store),
        activities=[_activity(each) for each in status.activities],
        webhook=_attempts(status.webhook) if has_webhook else None,
    )


@router.post("/admin/health/webhook")
def test_webhook(caller: Asker) -> Attempts:
    """Send the webhook an event named `test`."""
    effective = caller.loader.load()
    if effective.settings.webhook is None:
        raise Refuse(400, "disabled", "no webhook is set; add `metadata_export.webhook_url`")
    with caller.testing():
        send_alert(caller.store, effective, Alert("test", "this is a test of the webhook"))
    return _attempts(standings(caller.store, caller.name)[WEBHOOK])


@router.get(METRICS, response_class=PlainTextResponse)
def read_metrics(caller: Asker) -> Response:
    """For Prometheus: the token's org, or every org while the server has no token."""
    names = [caller.name] if caller.token else list(caller.service.orgs())
    watching = daemon_alive(caller.store)
    orgs = [status_of(caller.store, _outline(caller, name, watching)) for name in names]
    return Response(exposition(orgs, daemon_alive=watching), media_type=CONTENT_TYPE_LATEST)


def _outline(caller: Caller, name: str, is_current: bool) -> Outline:
    """While the daemon keeps the outlines current, a scrape parses no model."""
    stored = stored_outlines(caller.store, name).get(name)
    if stored and is_current:
        return stored
    return outline_of(name, caller.service.loader(caller.service.orgs()[name]), stored)


def _attempts(standing: Standing | None) -> Attempts:
    return Attempts.model_validate(standing or {}, from_attributes=True)


def _activity(status: ActivityStatus) -> ActivityHealth:
    return ActivityHealth(
        **dict(_attempts(status.standing)),
        catalog=status.catalog,
        provider=status.provider,
        activity=status.activity,
        unmatched=status.standing.unmatched if status.standing else None,
        waiting=status.waiting,
    )
