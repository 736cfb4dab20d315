"""The settings of `analytics_hub`."""

from pydantic import Field

from provisa_dagster.catalogs.google.settings import GoogleSettings
from provisa_dagster.catalogs.http_settings import Endpoint
from provisa_dagster.catalogs.warehouse.settings import WarehouseCatalog, WarehouseTarget


class AnalyticsHubSettings(WarehouseCatalog, GoogleSettings):
    endpoint: Endpoint = "https://analyticshub.googleapis.com"
    bigquery_endpoint: Endpoint = "https://bigquery.googleapis.com"
    gcp_project: str = ""
    """The id of the project for the products' datasets and the exchange. Default: the engine's."""
    gcp_location: str = ""
    """Where the engine's datasets are. The default is the `location` in its URL, or `us`."""
    exchange: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_]{1,100}$")
    """The id of the exchange that holds the listings. The default is the namespace."""


class AnalyticsHubTarget(WarehouseTarget):
    allow_public_exchange: bool = False
    """List products even in an exchange that every Google Cloud user can see."""
