"""The settings of an `atlas` catalog."""

import re
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from provisa_dagster.catalogs.entra.settings import EntraSettings
from provisa_dagster.catalogs.http_settings import Endpoint, TokenSettings


def data_map_root(endpoint: str) -> str:
    """The Azure portal shows the account's address with `/catalog` after it."""
    return re.sub(r"(?<!/)/(catalog|datamap)(/api)?$", "", _root(endpoint))


def _root(endpoint: str) -> str:
    return re.sub(r"/api/atlas(/v2)?$", "", endpoint)


class DataMapSettings(EntraSettings):
    endpoint: Endpoint
    """The Purview account's address, such as https://acme.purview.azure.com."""
    collection_id: str | None = None
    """The Purview collection in which new entities are made, by its id and not its shown name."""


class AtlasSettings(TokenSettings, DataMapSettings):
    auth_mode: Literal["api_key", "bearer", "basic", "entra"] = "api_key"  # type: ignore[assignment]
    """`entra` is for the Data Map of Microsoft Purview."""
    timeout_seconds: float = Field(default=120, gt=0, le=3600)
    """How long one request may take. Atlas answers for a table with all of its columns."""

    @model_validator(mode="before")
    @classmethod
    def _basic_for_a_named_account(cls, written: Any) -> Any:
        named = isinstance(written, dict) and written.get("username")
        return {"auth_mode": "basic", **written} if named else written

    @field_validator("endpoint")
    @classmethod
    def _without_the_api_path(cls, endpoint: str) -> str:
        return _root(endpoint)

    @model_validator(mode="after")
    def _has_entra_keys_only_for_entra(self) -> Self:
        if self.auth_mode == "entra":
            self.require_entra()
        elif self.entra_client_secret or self.collection_id:
            raise ValueError("`entra_client_secret` and `collection_id` need `auth_mode: entra`")
        return self
