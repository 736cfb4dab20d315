"""Lists and reads the blobs of a storage account."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from azure.core.credentials import AccessToken, AzureNamedKeyCredential
from azure.core.exceptions import AzureError, ClientAuthenticationError, HttpResponseError
from azure.storage.blob import BlobPrefix, BlobServiceClient, ExponentialRetry

from provisa_dagster.catalogs.entra.signin import tokens
from provisa_dagster.connectors.azure.settings import StorageSettings
from provisa_dagster.transport.credential import keep_secret
from provisa_dagster.transport.failures import Refused, Unauthorized, Unavailable
from provisa_dagster.transport.halt import checkpoint

_SCOPE = "https://storage.azure.com/.default"
# Entra's tokens last an hour or more.
_TOKEN_SECONDS = 30 * 60


class _Principal:
    def __init__(self, fetch: Callable[[], str]) -> None:
        self._fetch = fetch
        self._held = AccessToken("", 0)

    def get_token(self, *_: str, **__: Any) -> AccessToken:
        if self._held.expires_on <= time.time():
            self._held = AccessToken(keep_secret(self._fetch()), int(time.time()) + _TOKEN_SECONDS)
        return self._held


class Storage:
    def __init__(self, settings: StorageSettings, principal: _Principal) -> None:
        self._key = settings.account_key.reveal() if settings.account_key else None
        self._principal = principal
        proxy = settings.proxy.reveal() if settings.proxy else None
        self.service = BlobServiceClient(
            settings.service_url,
            principal
            if self._key is None
            else AzureNamedKeyCredential(settings.account or "", self._key),
            retry_policy=ExponentialRetry(0, 1, settings.retries, random_jitter_range=0),
            connection_timeout=settings.timeout_seconds,
            read_timeout=settings.timeout_seconds,
            connection_verify=str(settings.ca_bundle) if settings.ca_bundle else True,
            proxies={"http": proxy, "https": proxy} if proxy else None,
            use_env_settings=False,  # no .netrc, no ambient proxy
        )

    def credential(self) -> dict[str, str]:
        """As deltalake takes it. Handed a token, it has no reason to look for an identity."""
        if self._key is None:
            return {"azure_storage_token": self._principal.get_token().token}
        return {"azure_storage_account_key": self._key}

    def containers(self) -> list[str]:
        with _sorted_failures():
            return [each.name for each in self.service.list_containers()]

    def folders(self, container: str, within: str) -> list[str]:
        prefix = f"{within}/" if within else ""
        with _sorted_failures():
            listed = self.service.get_container_client(container).walk_blobs(prefix or None)
            return [each.name[len(prefix) : -1] for each in listed if isinstance(each, BlobPrefix)]

    def read(self, container: str, name: str) -> bytes:
        with _sorted_failures():
            return self.service.get_blob_client(container, name).download_blob().readall()


@contextmanager
def opened(settings: StorageSettings) -> Iterator[Storage]:
    with tokens(settings, _SCOPE) as fetch:
        storage = Storage(settings, _Principal(fetch))
        with storage.service:
            yield storage


@contextmanager
def _sorted_failures() -> Iterator[None]:
    checkpoint()
    try:
        yield
    except AzureError as error:
        said = str(error.message).partition("\n")[0]
        status = error.status_code if isinstance(error, HttpResponseError) else None
        if isinstance(error, ClientAuthenticationError):
            raise Unauthorized(said, status=status) from None
        if status is None:
            raise Unavailable(said) from None
        kind = Refused if 400 <= status < 429 else Unavailable
        raise kind(f"HTTP {status}: {said}", status=status) from None
