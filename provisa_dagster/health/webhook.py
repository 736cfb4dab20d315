"""Tells the org's webhook that something started failing, or recovered."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import UTC, datetime
from html import escape
from typing import Any

from provisa_dagster.orgs.effective import Effective
from provisa_dagster.orgs.export import Webhook, webhook_address
from provisa_dagster.problems import BadInput
from provisa_dagster.store.quality.health import note_attempt
from provisa_dagster.store.store import Store
from provisa_dagster.transport.credential import scrub
from provisa_dagster.transport.failures import CatalogError

WEBHOOK = ("", "webhook")
"""The catalog and activity under which its own health is kept."""

_TIMEOUT_SECONDS = 10
_calling = ContextVar("calling_webhook", default=False)
# httpx logs each request's URL, and this one is a secret.
logging.getLogger("httpx").addFilter(lambda _: not _calling.get())
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Alert:
    event: str
    """Such as `publish.failing` or `check.failed`."""
    text: str
    """A sentence for a person. It must hold no value from the data."""
    detail: Mapping[str, Any] = field(default_factory=dict)


def send_alert(store: Store, effective: Effective, alert: Alert) -> bool:
    """Whether the webhook took it. A failure shows in the org's health, and is not raised."""
    webhook = effective.settings.webhook
    return webhook is not None and call_webhook(store, effective.org, webhook, alert)


def call_webhook(store: Store, org: str, webhook: Webhook, alert: Alert) -> bool:
    body = {
        **alert.detail,
        "event": alert.event,
        "org": org,
        "at": datetime.now(UTC).isoformat(timespec="seconds"),
        # Chat services show this key, and would take a name such as <!here> for a mention.
        "text": escape(scrub(f"{org}: {alert.text}"), quote=False),
    }
    if error := _post(webhook, body):
        _log.warning("The webhook of %s was not told of %s: %s", org, alert.event, error)
    note_attempt(store, org, *WEBHOOK, error, None)
    return error is None


def _post(webhook: Webhook, body: dict[str, Any]) -> str | None:
    """Why it failed, in our own words: the receiver's and httpx's can quote the URL."""
    from provisa_dagster.transport.http import Http  # planning should not pay for httpx

    try:
        url = webhook_address(webhook.url.reveal())
    except BadInput as error:
        return "; ".join(problem.message for problem in error.problems)
    except ValueError as error:
        return f"`webhook_url` {error}"
    guard = webhook.guard
    if guard and (refusal := guard.refusal(url)):
        return f"`webhook_url` {refusal}"
    try:
        with (
            guard.enforced([url]) if guard else nullcontext(),
            _unlogged(),
            Http("", timeout_seconds=_TIMEOUT_SECONDS, retries=2) as http,
        ):
            http.request("POST", url, json=body, idempotent=False)
    except CatalogError as error:
        return f"it answered HTTP {error.status}" if error.status else "it was not reached"
    return None


@contextmanager
def _unlogged() -> Iterator[None]:
    token = _calling.set(True)
    try:
        yield
    finally:
        _calling.reset(token)
