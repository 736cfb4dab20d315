"""One entry of `connections`: the keys that all have, beside those of its connector."""

from functools import cache
from typing import Literal

from pydantic import Field

from provisa_dagster.catalogs.settings import Settings
from provisa_dagster.orgs.check_settings import CheckSettings
from provisa_dagster.orgs.export import Cron, TimeZone

Task = Literal["extract", "test", "profile", "freshness"]
SOURCE_ID = r"^[A-Za-z][A-Za-z0-9_-]{0,62}$"


class Schedule(Settings):
    cron: Cron
    """Five fields, or @hourly, @daily, @weekly or @monthly."""
    timezone: TimeZone = "UTC"
    tasks: tuple[Task, ...] = Field(default=("extract",), min_length=1)
    """By default, extract. They always run in the order extract, test, profile, freshness."""


class ConnectionSettings(Settings):
    id: str = Field(pattern=SOURCE_ID)
    """The connection's name within the org."""
    kind: str
    source: str | None = Field(default=None, pattern=SOURCE_ID)
    """The model's source that its tables are promoted to. The default is the connection's id."""
    schedules: tuple[Schedule, ...] = ()
    """When it is harvested and checked."""
    checks: CheckSettings = Field(default_factory=CheckSettings)
    """Its tests, keys, freshness rules and profiling. For PostgreSQL and Delta."""


@cache
def connection_type(kind: str) -> type[ConnectionSettings]:
    """The whole entry's type, which the connector takes as its own. Raises `KeyError`."""
    from provisa_dagster.connectors.registry import connector_type  # it imports sqlglot

    own = connector_type(kind).settings_type
    return type(own.__name__, (own, ConnectionSettings), {"__module__": __name__})
