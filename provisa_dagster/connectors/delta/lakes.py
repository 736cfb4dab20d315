"""The two places where tables are searched for. A folder is a path with `/` between its parts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Protocol
from urllib.parse import quote

from provisa_dagster.connectors import drivers
from provisa_dagster.connectors.delta.settings import DeltaSettings
from provisa_dagster.connectors.delta.worker import Address
from provisa_dagster.transport.addresses import admitted_address, host_of
from provisa_dagster.transport.failures import Refused

if TYPE_CHECKING:
    from provisa_dagster.connectors.azure.storage import Storage


class Lake(Protocol):
    def containers(self) -> list[str]: ...

    def folders(self, container: str, within: str) -> list[str]: ...

    def address(self, container: str, folder: str) -> Address: ...


class LocalLake:
    def __init__(self, root: Path) -> None:
        self._root = root

    def containers(self) -> list[str]:
        return [""]

    def folders(self, container: str, within: str) -> list[str]:
        """A link is not followed, since it could lead out of the lake or round in a circle."""
        try:
            with os.scandir(self._root / within) as entries:
                return [each.name for each in entries if each.is_dir(follow_symlinks=False)]
        except OSError as error:
            raise Refused(f"cannot list {self._root / within}: {error.strerror}") from None

    def address(self, container: str, folder: str) -> Address:
        return Address((self._root / folder).as_uri(), {})


class AzureLake:
    def __init__(self, storage: "Storage", settings: DeltaSettings) -> None:
        self._storage, self._settings = storage, settings
        self.folders = storage.folders

    def containers(self) -> list[str]:
        return list(self._settings.containers) or self._storage.containers()

    def address(self, container: str, folder: str) -> Address:
        settings = self._settings
        options = {
            "azure_storage_account_name": settings.account or "",
            "azure_storage_endpoint": settings.service_url,
            "allow_http": str(settings.service_url.startswith("http:")).lower(),
            **self._storage.credential(),
        }
        if settings.proxy:
            options["proxy_url"] = settings.proxy.reveal()
        admitted_address(host_of(options.get("proxy_url", settings.service_url)))
        return Address(f"az://{container}/{quote(folder)}", options)


@contextmanager
def opened(settings: DeltaSettings) -> Iterator[Lake]:
    drivers.require("deltalake", "delta")
    if settings.path:
        yield LocalLake(settings.path)
        return
    drivers.require("azure.storage.blob", "delta")
    from provisa_dagster.connectors.azure import storage

    with storage.opened(settings) as account:
        yield AzureLake(account, settings)
