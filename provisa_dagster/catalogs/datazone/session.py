"""A boto3 client that knows the catalog's settings and nothing of this machine's AWS set-up."""

import logging
import os
import ssl
import threading
from functools import cache
from typing import Any, NamedTuple

import boto3  # type: ignore[import-untyped]
from botocore.config import Config  # type: ignore[import-untyped]
from botocore.loaders import Loader  # type: ignore[import-untyped]
from botocore.session import Session  # type: ignore[import-untyped]

from provisa_dagster.catalogs.datazone.settings import DataZoneSettings
from provisa_dagster.transport.failures import Unauthorized, Unavailable

_making_a_client = threading.Lock()  # a client is thread-safe, but a session is not


class Keys(NamedTuple):
    aws_access_key_id: str
    aws_secret_access_key: str
    aws_session_token: str | None


def keys_of(settings: DataZoneSettings) -> Keys:
    token = settings.aws_session_token
    keys = Keys(
        settings.aws_access_key_id.reveal().strip(),
        settings.aws_secret_access_key.reveal().strip(),
        (token and token.reveal().strip()) or None,
    )
    for name, key in keys._asdict().items():
        if key is not None and not (key and key.isascii() and key.isprintable()):
            raise Unauthorized(f"`{name}` is empty or holds characters that no AWS key has")
    return keys


@cache
def isolated_session() -> Any:
    """It holds no keys, so all catalogs share it, and the service model is parsed once."""
    variables = {
        name: (None, None, default, convert)  # neither a key in a file nor a variable
        for name, (_, _, default, convert) in Session.SESSION_VARIABLES.items()
    }
    no_file = (None, None, os.devnull, None)
    core = Session(variables | {"config_file": no_file, "credentials_file": no_file})
    models = Loader([Loader.BUILTIN_DATA_PATH], include_default_search_paths=False)
    core.register_component("data_loader", models)
    logging.getLogger("botocore").setLevel(logging.INFO)  # its debug lines show the session token
    return boto3.Session(botocore_session=core)


def client_for(settings: DataZoneSettings, keys: Keys) -> Any:
    if settings.ca_bundle and not settings.ca_bundle.is_file():
        raise Unavailable(f"cannot read ca_bundle {settings.ca_bundle}: it is not a file")
    proxy = settings.proxy and settings.proxy.reveal()
    config = Config(
        connect_timeout=settings.timeout_seconds,
        read_timeout=settings.timeout_seconds,
        max_pool_connections=settings.connections,
        proxies={"http": proxy, "https": proxy} if proxy else {},
        # `Api` retries instead, since botocore's waits cannot be halted.
        retries={"mode": "standard", "total_max_attempts": 1},
        ignore_configured_endpoint_urls=True,
        user_agent="provisa-dagster",
    )
    authorities = settings.ca_bundle or ssl.get_default_verify_paths().cafile
    with _making_a_client:
        return isolated_session().client(
            "datazone",
            region_name=settings.aws_region,
            endpoint_url=settings.endpoint,
            verify=str(authorities) if authorities else True,
            config=config,
            **keys._asdict(),
        )
