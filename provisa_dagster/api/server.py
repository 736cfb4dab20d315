"""Listens until it is told to stop."""

import logging
import socket
from collections.abc import Callable

import uvicorn

from provisa_dagster.api.app import create_app
from provisa_dagster.api.service import Options, Service
from provisa_dagster.problems import BadInput
from provisa_dagster.store.store import Store
from provisa_dagster.store.tokens import require_token_beyond_loopback

_GRACE_SECONDS = 3


def listen(host: str, port: int, options: Options, on_ready: Callable[[], None]) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s api: %(message)s")
    with Store.open() as store:
        require_token_beyond_loopback(store, host)
        service = Service(store, options)
        service.orgs()
        config = uvicorn.Config(
            create_app(service),
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        with _listening(host, port) as listener:
            on_ready()
            uvicorn.Server(config).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise BadInput(f"cannot listen on {host}:{port}: {cause}") from None
