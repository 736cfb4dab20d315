"""How to reach an Azure storage account. It signs in one stated way, and never tries another."""

from typing import Self

from pydantic import Field, model_validator

from provisa_dagster.catalogs.entra.settings import EntraApp
from provisa_dagster.catalogs.http_settings import Endpoint
from provisa_dagster.connectors.protocol import ConnectorSettings
from provisa_dagster.transport.credential import Credential

CONTAINER = r"^[a-z0-9][a-z0-9-]{1,61}[a-z0-9]$"
_PRINCIPAL = ("entra_tenant_id", "entra_client_id", "entra_client_secret")


class StorageSettings(EntraApp, ConnectorSettings):
    account: str | None = Field(default=None, pattern=r"^[a-z0-9]{3,24}$")
    """The name of an Azure storage account."""
    account_endpoint: Endpoint | None = None
    """Its Blob service, where that is not in Azure's public cloud."""
    account_key: Credential | None = None
    """In place of a service principal."""
    principal_of: str | None = None
    """The id of another connection, whose service principal this one shares."""

    @model_validator(mode="after")
    def _signs_in_one_way(self) -> Self:
        own = any(getattr(self, key) for key in _PRINCIPAL)
        ways = sum(map(bool, (own, self.principal_of, self.account_key)))
        if self.account is None and (ways or self.account_endpoint):
            raise ValueError("the Azure settings need `account`")
        if self.account and ways != 1:
            raise ValueError(
                "`account` needs exactly one of: its own service principal (`entra_tenant_id`, "
                "`entra_client_id` and `entra_client_secret`), `principal_of`, or `account_key`"
            )
        if own:
            self.require_entra("a service principal")
        if not (self.account_key or self.service_url.startswith("https:")):
            raise ValueError("`account_endpoint` must start with https://, as it is sent a token")
        return self

    @property
    def service_url(self) -> str:
        return self.account_endpoint or f"https://{self.account}.blob.core.windows.net"

    def sharing(self, lender: object) -> Self:
        """With the principal of the connection that `principal_of` names, or a `ValueError`."""
        if (
            not isinstance(lender, StorageSettings)
            or lender.principal_of
            or not lender.entra_client_id
        ):
            raise ValueError("`principal_of` must name a connection with its own service principal")
        # Whoever may write this connection could otherwise have the other's token sent to them.
        if self.account_endpoint not in (None, lender.account_endpoint):
            raise ValueError("a shared principal reaches no `account_endpoint` but its owner's")
        if self.proxy or self.ca_bundle:
            raise ValueError("a shared principal uses its owner's `proxy` and `ca_bundle`")
        shared = (*_PRINCIPAL, "entra_authority", "proxy", "ca_bundle")
        return self.model_copy(update={key: getattr(lender, key) for key in shared})
