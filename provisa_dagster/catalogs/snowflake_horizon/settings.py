"""The settings of `snowflake_horizon`."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from provisa_dagster.catalogs.settings import Settings
from provisa_dagster.catalogs.warehouse.settings import WarehouseCatalog, WarehouseTarget
from provisa_dagster.transport.credential import Credential

EMAIL = r"^[^@\s:]+@[^@\s]+\.[^@\s]+$"
_OUR_MANIFEST_KEYS = frozenset(
    {"title", "description", "organization_targets", "data_dictionary", "data_preview", "resources"}
)


class SnowflakeSettings(WarehouseCatalog):
    private_key: Credential | None = None
    """A PEM key that signs in as the URL's user, in place of the URL's password."""
    private_key_passphrase: Credential | None = None
    replica_schema: str | None = None
    """The schema of the tables behind the export views, if it is not `org_<org>_replicas`."""
    retries: int = Field(default=7, ge=0, le=20)
    """How often a throttled or failed request is sent again."""


class Account(Settings):
    account: str = Field(min_length=1)
    """An account of the organization, or `*` for all of them."""
    roles: tuple[str, ...] = ()
    """The default is every role of that account."""

    @model_validator(mode="after")
    def _roles_have_an_account(self) -> Self:
        if self.account == "*" and self.roles:
            raise ValueError("`roles` belong to one account; name it in place of `*`")
        return self


def _account(written: object) -> object:
    return {"account": written} if isinstance(written, str) else written


Audience = tuple[Annotated[Account, BeforeValidator(_account)], ...]


class Listing(Settings):
    access: Audience = Field(min_length=1)
    """Who sees each listing and may read its rows."""
    discovery: Audience = ()
    """Who sees each listing and may ask for access."""
    support_contact: str = Field(pattern=EMAIL)
    """For a product whose own `support_contact` is not an e-mail address."""
    approver_contact: str | None = Field(default=None, pattern=EMAIL)
    """Who is asked for access. `discovery` needs it."""
    data_preview: bool = False
    """Show samples of real rows. Only Snowflake Support can turn that off again."""
    manifest: dict[str, Any] = Field(default_factory=dict)
    """More keys for every manifest, such as `locations` or `custom_attributes`."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.discovery and not self.approver_contact:
            raise ValueError("`discovery` needs `approver_contact`, who is asked for access")
        if taken := sorted(_OUR_MANIFEST_KEYS & self.manifest.keys()):
            raise ValueError(f"`manifest` cannot set {', '.join(taken)}, which a publish writes")
        return self


class SnowflakeTarget(WarehouseTarget):
    listing: Listing | None = None
    """Required with a `role`."""

    @model_validator(mode="after")
    def _says_who_may_see(self) -> Self:
        if self.role and self.listing is None:
            raise ValueError(
                "needs `listing`, which says who may see and read each product, such as "
                "`listing: {access: [SALES_ACCOUNT], support_contact: data@example.com}`"
            )
        return self
