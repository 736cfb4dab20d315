"""The settings under `metadata_export`, apart from its targets."""

from datetime import UTC, datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, Field

from provisa_dagster.catalogs.http_settings import Endpoint
from provisa_dagster.catalogs.settings import Settings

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
    targets: Any = None
    """Read entry by entry, since each provider has target settings of its own."""
