"""Where the artifacts are read from."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from provisa_dagster.connectors import drivers
from provisa_dagster.connectors.dbt.settings import DbtSettings
from provisa_dagster.transport.failures import Refused
from provisa_dagster.transport.signin import bearer

Read = Callable[[str], bytes]
"""Takes a file's name. For one that is not there, it raises `Refused` with the status 404."""


@contextmanager
def opened(settings: DbtSettings) -> Iterator[Read]:
    if settings.path:
        yield partial(_read_file, settings.path)
    elif settings.endpoint:
        sign_in = bearer(settings.token.reveal()) if settings.token else None
        with settings.open_http(settings.endpoint, sign_in) as http:
            yield lambda name: http.request("GET", name).content
    else:
        drivers.require("azure.storage.blob", "azure")
        from provisa_dagster.connectors.azure import storage

        container, folder = settings.container or "", settings.prefix.strip("/")
        with storage.opened(settings) as account:
            yield lambda name: account.read(container, f"{folder}/{name}".lstrip("/"))


def _read_file(folder: Path, name: str) -> bytes:
    try:
        return (folder / name).read_bytes()
    except OSError as error:
        status = 404 if isinstance(error, FileNotFoundError) else None
        raise Refused(f"{folder / name}: {error.strerror}", status=status) from None
