"""The settings of a `dataplex` catalog."""

from pydantic import Field

from provisa_dagster.catalogs.google.settings import GoogleSettings
from provisa_dagster.catalogs.http_settings import Endpoint
from provisa_dagster.catalogs.settings import Settings


class Quotas(Settings):
    """Requests a minute. The defaults are Google's."""

    product_creates: float = Field(default=125, gt=0)
    """Deletions count too."""
    product_updates: float = Field(default=5, gt=0)
    product_reads: float = Field(default=250, gt=0)
    asset_writes: float = Field(default=15, gt=0)
    entry_reads: float = Field(default=6000, gt=0)
    entry_writes: float = Field(default=1500, gt=0)
    """Of the glossary, its terms and entry links."""
    link_lookups: float = Field(default=500, gt=0)


class DataplexSettings(GoogleSettings):
    endpoint: Endpoint = "https://dataplex.googleapis.com"
    resource_manager_endpoint: Endpoint = "https://cloudresourcemanager.googleapis.com"
    """Asked for the project's number, unless `gcp_project` is that number."""
    quotas: Quotas = Field(default_factory=Quotas)
    """The requests a minute that a publish keeps within."""
    quota_wait_seconds: float = Field(default=90, ge=0, le=3600)
    """How long a request waits for a spent quota to fill again."""
    entry_wait_seconds: float = Field(default=60, ge=0, le=3600)
    """How long a publish waits, in all, for Dataplex to catalogue new tables and terms."""
