"""The settings of a `datazone` catalog and of its target."""

from pydantic import Field

from provisa_dagster.catalogs.http_settings import Endpoint, NetworkSettings
from provisa_dagster.catalogs.settings import TargetSettings
from provisa_dagster.transport.credential import Credential


class DataZoneSettings(NetworkSettings):
    aws_region: str = Field(pattern=r"^[a-z]+(-[a-z]+)+-[0-9]+$")
    """The domain's region, such as us-east-1."""
    datazone_domain_id: str = Field(pattern=r"^dzd[-_][a-zA-Z0-9_-]{1,36}$")
    """The domain's id, such as dzd_abc123."""
    aws_access_key_id: Credential
    aws_secret_access_key: Credential
    aws_session_token: Credential | None = None
    """For temporary keys. When they expire, all three are read again."""
    endpoint: Endpoint | None = None
    """In place of the region's own address, as for a VPC endpoint."""
    requests_per_second: float = Field(default=20, gt=0)
    """Of each operation. The default is DataZone's quota."""
    index_wait_seconds: float = Field(default=30, ge=0, le=3600)
    """How long a publish waits, in all, for search to show what holds a name that it needs."""


class DataZoneTarget(TargetSettings):
    datazone_project_id: str = Field(pattern=r"^[a-zA-Z0-9_-]{1,36}$")
    """The project that owns what is published."""
