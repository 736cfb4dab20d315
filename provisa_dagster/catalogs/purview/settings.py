"""The settings of a `purview` catalog."""

from typing import Literal, Self

from pydantic import Field, model_validator

from provisa_dagster.catalogs.atlas.settings import DataMapSettings
from provisa_dagster.catalogs.http_settings import Endpoint


class PurviewSettings(DataMapSettings):
    auth_mode: Literal["entra"] = "entra"
    unified_catalog_endpoint: Endpoint | None = None
    """The default is https://<entra_tenant_id>-api.purview-service.microsoft.com."""
    graph_endpoint: Endpoint = "https://graph.microsoft.com"
    """Microsoft Graph, which turns owners' addresses into Entra users."""
    glossary: Literal["both", "data_map", "unified_catalog"] = "both"
    """Where terms go. Once asset curation is switched on, the Data Map takes none."""
    timeout_seconds: float = Field(default=120, gt=0, le=3600)
    """How long one request may take."""

    @model_validator(mode="after")
    def _can_sign_in(self) -> Self:
        self.require_entra()
        return self

    @property
    def unified_catalog(self) -> str:
        default = f"https://{self.entra_tenant_id}-api.purview-service.microsoft.com"
        return (self.unified_catalog_endpoint or default).removesuffix("/datagovernance/catalog")
