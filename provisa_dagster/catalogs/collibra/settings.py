"""The settings of a `collibra` catalog."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from provisa_dagster.catalogs.collibra.vocabulary import WORDS
from provisa_dagster.catalogs.http_settings import TokenSettings
from provisa_dagster.transport.credential import Credential

API_PATH = "/rest/2.0"


class CollibraSettings(TokenSettings):
    auth_mode: Literal["api_key", "bearer", "basic", "oauth"] = "api_key"  # type: ignore[assignment]
    client_id: str | None = None
    """The registered application, for `oauth`."""
    client_secret: Credential | None = None
    user_id: str | None = None
    """The id of the account's user, for a tenant that does not tell an application its own."""
    parent_community: str | None = None
    """The existing community in which ours is created. The default is the top level."""
    types: dict[str, str] = Field(default_factory=dict)
    """The tenant's name, public id or id for a type, status or role, by our name for it."""
    data_products: bool = True
    """Turn it off for a tenant that lacks Collibra's data product types."""
    job_timeout_seconds: float = Field(default=1800, gt=0, le=86_400)
    """How long one import job may take."""

    @field_validator("endpoint")
    @classmethod
    def _without_api_path(cls, endpoint: str) -> str:
        return endpoint.removesuffix(API_PATH)

    @field_validator("types")
    @classmethod
    def _names_what_we_use(cls, types: dict[str, str]) -> dict[str, str]:
        if unknown := sorted(types.keys() - WORDS.keys()):
            raise ValueError(f"`{unknown[0]}` is not one of: {', '.join(WORDS)}")
        return types

    @model_validator(mode="after")
    def _can_sign_in(self) -> Self:
        if self.auth_mode == "oauth" and not (self.client_id and self.client_secret):
            raise ValueError("auth_mode oauth needs `client_id` and `client_secret`")
        if self.auth_mode == "api_key" and not self.api_key:
            raise ValueError("Collibra needs a sign-in: set `auth_mode` to oauth, basic or bearer")
        return self
