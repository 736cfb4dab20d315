"""The settings of catalogs that are reached over HTTP, and the client that they describe."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from provisa_dagster.catalogs.settings import CatalogSettings, LocalPath, Settings
from provisa_dagster.transport.credential import Credential
from provisa_dagster.transport.signin import SignIn, basic, bearer

if TYPE_CHECKING:
    from provisa_dagster.transport.http import Http


def is_http_url(text: str) -> bool:
    try:
        url = urlsplit(text)
        valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        return False
    return bool(valid) and text.isprintable() and " " not in text


def _base_url(text: str) -> str:
    if not is_http_url(text):
        raise ValueError("must be a URL such as https://catalog.example.com")
    url = urlsplit(text)
    if "@" in url.netloc or url.query or url.fragment:
        raise ValueError("must hold no user, password or query; credentials have their own keys")
    host = url.netloc.lower().removesuffix(":443" if url.scheme == "https" else ":80")
    return f"{url.scheme}://{host}{url.path.rstrip('/')}"


Endpoint = Annotated[str, AfterValidator(_base_url)]


class HttpSettings(Settings):
    """To be mixed into settings that have a time limit."""

    if TYPE_CHECKING:
        timeout_seconds: float = 0

    ca_bundle: LocalPath | None = None
    """A PEM file of the authorities to trust, in place of the system's."""
    proxy: Credential | None = None
    """The URL of an HTTP proxy. It is kept secret, since it may hold a password."""
    retries: int = Field(default=7, ge=0, le=20)
    """How often a throttled or failed request is sent again."""

    def open_http(self, base_url: str, sign_in: SignIn | None, **options: Any) -> "Http":
        from provisa_dagster.transport.http import Http  # planning should not pay for httpx

        return Http(
            base_url,
            sign_in=sign_in,
            timeout_seconds=self.timeout_seconds,
            retries=self.retries,
            ca_bundle=self.ca_bundle,
            proxy=self.proxy.reveal() if self.proxy else None,
            **options,
        )


class NetworkSettings(HttpSettings, CatalogSettings):
    def open_http(self, base_url: str, sign_in: SignIn | None, **options: Any) -> "Http":
        return super().open_http(base_url, sign_in, connections=self.connections, **options)


class TokenSettings(NetworkSettings):
    """A catalog at an endpoint that takes a key, a token, or a user and password."""

    endpoint: Endpoint
    """The catalog's base URL."""
    auth_mode: Literal["api_key", "bearer", "basic"] = "api_key"
    api_key: Credential | None = None
    """Sent as a bearer token when `auth_mode` is `api_key`."""
    token: Credential | None = None
    """The token for `bearer`, or the password for `basic`."""
    username: str | None = None
    """The account for `basic`."""

    @model_validator(mode="after")
    def _has_what_its_mode_reads(self) -> Self:
        if self.auth_mode == "basic" and not (self.username and self.token):
            raise ValueError("auth_mode basic needs `username`, and the password in `token`")
        if self.auth_mode == "bearer" and not self.token:
            raise ValueError("auth_mode bearer needs `token`")
        if self.auth_mode == "api_key" and self.token and not self.api_key:
            raise ValueError("`token` is not sent unless `auth_mode` is bearer or basic")
        return self

    def sign_in(self) -> SignIn | None:
        secret = self.api_key if self.auth_mode == "api_key" else self.token
        if secret is None:
            return None
        if self.auth_mode == "basic":
            return basic(self.username or "", secret.reveal())
        revealed = secret.reveal()
        # `${KEY:-}` is how one file serves both an open catalog and one behind a proxy.
        return bearer(revealed) if revealed or self.auth_mode == "bearer" else None
