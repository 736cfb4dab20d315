"""The settings of an app registration that signs in with its client secret."""

import re
from typing import Annotated

from pydantic import AfterValidator, field_validator

from provisa_dagster.catalogs.http_settings import Endpoint, HttpSettings, NetworkSettings
from provisa_dagster.transport.addresses import host_of, is_loopback
from provisa_dagster.transport.credential import Credential


def _guid(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text.lower()):
        raise ValueError("must be the GUID on the app registration's Overview page, not a name")
    return text.lower()


Guid = Annotated[str, AfterValidator(_guid)]


class EntraApp(HttpSettings):
    entra_tenant_id: Guid | None = None
    """The app registration's directory (tenant) ID."""
    entra_client_id: Guid | None = None
    """Its application (client) ID."""
    entra_client_secret: Credential | None = None
    """The value of one of its client secrets."""
    entra_authority: Endpoint = "https://login.microsoftonline.com"
    """Where to sign in, without the tenant. A sovereign cloud has its own."""

    @field_validator("entra_authority")
    @classmethod
    def _a_host_fit_for_a_secret(cls, authority: str) -> str:
        if authority.count("/") > 2:
            raise ValueError("must have no path; the tenant goes in `entra_tenant_id`")
        if authority.startswith("http:") and not is_loopback(host_of(authority)):
            raise ValueError("must start with https://, since it is sent the client secret")
        return authority

    def require_entra(self, who: str = "auth_mode entra") -> None:
        needed = ("entra_tenant_id", "entra_client_id", "entra_client_secret")
        if missing := [f"`{key}`" for key in needed if getattr(self, key) is None]:
            raise ValueError(f"{who} needs {', '.join(missing)}")


class EntraSettings(EntraApp, NetworkSettings):
    entra_scope: str = "https://purview.azure.net/.default"
    """What the token for Purview is asked for. A sovereign cloud has its own."""
