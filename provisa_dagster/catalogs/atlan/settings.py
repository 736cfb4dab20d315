"""The settings of an `atlan` catalog."""

import re
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from provisa_dagster.catalogs.http_settings import Endpoint, NetworkSettings
from provisa_dagster.transport.credential import Credential

_NEEDED = {"api_key": ("api_key",), "bearer": ("token",), "oauth": ("client_id", "client_secret")}


class AtlanSettings(NetworkSettings):
    endpoint: Endpoint
    """The tenant's URL, such as https://acme.atlan.com."""
    auth_mode: Literal["api_key", "bearer", "oauth"] = "api_key"
    api_key: Credential | None = None
    """An API token."""
    token: Credential | None = None
    """The API token, when `auth_mode` is `bearer`."""
    client_id: str | None = None
    """An OAuth client, in place of an API token."""
    client_secret: Credential | None = None
    admin_groups: tuple[str, ...] = ()
    """The groups that administer the connection we create. The default is the tenant's admins."""
    requests_per_minute: float = Field(default=300, gt=0)
    """Atlan allows 400 to all of a tenant's clients together."""
    block_wait_seconds: float = Field(default=60, ge=0, le=120)
    """How long to wait when Atlan throttles us without saying for how long."""
    policy_wait_seconds: float = Field(default=120, ge=0, le=3600)
    """How long to wait for the access policies of a new connection to apply."""
    timeout_seconds: float = Field(default=120, gt=0, le=3600)
    """How long one request may take."""

    @model_validator(mode="before")
    @classmethod
    def _oauth_for_a_named_client(cls, written: Any) -> Any:
        named = isinstance(written, dict) and written.get("client_id")
        return {"auth_mode": "oauth", **written} if named else written

    @model_validator(mode="after")
    def _has_what_its_mode_reads(self) -> Self:
        if lacking := [f"`{key}`" for key in _NEEDED[self.auth_mode] if not getattr(self, key)]:
            raise ValueError(f"auth_mode {self.auth_mode} needs {' and '.join(lacking)}")
        return self

    @field_validator("endpoint")
    @classmethod
    def _without_the_api_path(cls, endpoint: str) -> str:
        return re.sub(r"/api(/meta)?$", "", endpoint)
