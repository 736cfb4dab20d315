"""The settings of a `databricks` connection."""

from typing import Self

from pydantic import Field, model_validator

from provisa_dagster.catalogs.http_settings import Endpoint
from provisa_dagster.catalogs.unity_catalog.settings import WorkspaceSettings
from provisa_dagster.connectors.protocol import ConnectorSettings
from provisa_dagster.transport.credential import Credential

EVERY_CATALOG = "*"


class DatabricksSettings(WorkspaceSettings, ConnectorSettings):
    endpoint: Endpoint
    """The workspace's URL."""
    warehouse_id: str = Field(pattern=r"^\w+$")
    """The SQL warehouse that runs the queries."""
    token: Credential | None = None
    catalogs: tuple[str, ...] = Field(default=(EVERY_CATALOG,), min_length=1)
    """`*` is all that the user sees, but for Databricks' own."""
    schemas: tuple[str, ...] = ()
    """Read only these. It needs exactly one catalog."""
    lineage_days: int = Field(default=90, ge=0, le=400)
    """How far back lineage is read; 0 leaves it out."""
    usage_days: int = Field(default=30, ge=0, le=400)
    """Over how many days queries are counted; 0 leaves them out."""
    external_lineage: bool = True
    """It takes two requests a table."""

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        if bool(self.token) == bool(self.client_id):
            raise ValueError("set either `token`, or `client_id` and `client_secret`")
        if self.schemas and (len(self.catalogs) > 1 or EVERY_CATALOG in self.catalogs):
            raise ValueError("`schemas` needs exactly one name in `catalogs`")
        return self
