"""The settings under `metadata_export`, apart from its targets."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, Field

from provisa_dagster.catalogs.http_settings import Endpoint, is_http_url
from provisa_dagster.catalogs.settings import Settings
from provisa_dagster.transport.addresses import AddressGuard
from provisa_dagster.transport.credential import Credential

_CRON_MACROS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}


def _cron(text: str) -> str:
    fields = _CRON_MACROS.get(text, text).split()
    try:
        if len(fields) == 5 and next(CronSim(" ".join(fields), datetime.now(UTC)), None):
            return " ".join(fields)
    except CronSimError:
        pass
    raise ValueError('must be a five-field cron schedule that can fire, such as "0 * * * *"')


def _time_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("must be an IANA time zone, such as Europe/Paris") from None


def webhook_address(text: str) -> str:
    """Unlike an endpoint, it may hold a password or a query, since all of it is secret."""
    text = text.strip()
    if not is_http_url(text):
        raise ValueError("must be a URL such as https://hooks.example.com/path")
    return text


def _webhook_url(url: Credential) -> Credential:
    """One that refers to something unset is judged when it is called."""
    if (written := url.with_unset_as("\0")) and "\0" not in written:
        webhook_address(written)
    return url


@dataclass(frozen=True, slots=True)
class Webhook:
    url: Credential
    guard: AddressGuard | None
    """Where it may connect, if a hosted org chose the URL."""

    def refusal(self) -> str | None:
        """It looks the name up."""
        return self.guard.refusal(self.url.with_unset_as("")) if self.guard else None


Cron = Annotated[str, AfterValidator(_cron)]
TimeZone = Annotated[str, AfterValidator(_time_zone)]


class ExportSettings(Settings):
    enabled: bool = False
    """Whether the org publishes at all."""
    reconcile_cron: Cron = "0 * * * *"
    """When the whole model is published again, to repair drift."""
    reconcile_timezone: TimeZone = "UTC"
    deadline_seconds: float = Field(default=3600, gt=0, le=86400)
    """How long one target's publish may take, its wait for another publisher included."""
    public_url: Endpoint | None = None
    """Where people reach the admin page. A published product's link opens it there."""
    webhook_url: Annotated[Credential, AfterValidator(_webhook_url)] | None = None
    """Is sent a POST when a catalog or a check starts failing, and when it recovers."""
    targets: Any = None
    """Read entry by entry, since each provider has target settings of its own."""
