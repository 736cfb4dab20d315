"""The settings of `unity_catalog`."""

from typing import Self

from pydantic import Field, model_validator

from provisa_dagster.catalogs.http_settings import HttpSettings, NetworkSettings
from provisa_dagster.catalogs.warehouse.settings import WarehouseCatalog, WarehouseTarget
from provisa_dagster.transport.credential import Credential


class WorkspaceSettings(HttpSettings):
    client_id: str | None = None
    """A service principal that signs in with OAuth, in place of a token."""
    client_secret: Credential | None = None
    statement_timeout_seconds: float = Field(default=600, gt=0, le=3600)
    """How long one statement may take, including the wait for the SQL warehouse to start."""

    @model_validator(mode="after")
    def _has_a_whole_client(self) -> Self:
        if bool(self.client_id) != bool(self.client_secret):
            raise ValueError("`client_id` and `client_secret` go together; set both or neither")
        return self


class UnitySettings(WarehouseCatalog, NetworkSettings, WorkspaceSettings):
    pass


class UnityTarget(WarehouseTarget):
    delta_share: bool = False
    """Also put each product's views into a Delta Share."""
