"""The settings of a `delta` connection."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from provisa_dagster.catalogs.settings import LocalPath
from provisa_dagster.connectors.azure.settings import CONTAINER, StorageSettings


class DeltaSettings(StorageSettings):
    path: LocalPath | None = None
    """A local folder to search for tables, in place of `account`."""
    containers: tuple[Annotated[str, Field(pattern=CONTAINER)], ...] = ()
    """Those to search. With none, all that the account lists."""
    prefix: str = ""
    """The folder to search in each container."""

    @model_validator(mode="after")
    def _names_one_lake(self) -> Self:
        if bool(self.path) == bool(self.account):
            raise ValueError("set either `path` or `account`")
        if self.path and (self.containers or self.prefix):
            raise ValueError("`containers` and `prefix` need `account`")
        return self
