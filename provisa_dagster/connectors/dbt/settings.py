"""The settings of a `dbt` connection."""

from typing import Self

from pydantic import Field, model_validator

from provisa_dagster.catalogs.http_settings import Endpoint
from provisa_dagster.catalogs.settings import LocalPath
from provisa_dagster.connectors.azure.settings import CONTAINER, StorageSettings
from provisa_dagster.transport.credential import Credential


class DbtSettings(StorageSettings):
    path: LocalPath | None = None
    """The folder that holds manifest.json."""
    endpoint: Endpoint | None = None
    """Or that folder's URL."""
    token: Credential | None = None
    """Sent to `endpoint` as a bearer token."""
    container: str | None = Field(default=None, pattern=CONTAINER)
    """Or, with `account`, the container that holds it."""
    prefix: str = ""
    """The folder within the container."""

    @model_validator(mode="after")
    def _names_one_place(self) -> Self:
        if sum(map(bool, (self.path, self.endpoint, self.account))) != 1:
            raise ValueError("set exactly one of `path`, `endpoint` and `account`")
        if bool(self.account) != bool(self.container) or (self.prefix and not self.account):
            raise ValueError("`account` needs `container`; both it and `prefix` need `account`")
        if self.token and not self.endpoint:
            raise ValueError("`token` needs `endpoint`")
        return self
