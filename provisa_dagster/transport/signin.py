"""Ways to fill the `Authorization` header."""

import threading
from base64 import b64encode
from collections.abc import Callable
from typing import Protocol

from provisa_dagster.transport.credential import keep_secret
from provisa_dagster.transport.failures import Unauthorized


class SignIn(Protocol):
    def header(self) -> str: ...

    def renew(self, refused: str) -> bool:
        """Called when the header `refused` got a 401. Says whether another try is worthwhile."""


class FixedSignIn:
    def __init__(self, header: str) -> None:
        self._header = header

    def header(self) -> str:
        return self._header

    def renew(self, refused: str) -> bool:
        return False


class RenewedSignIn:
    """A bearer token that `fetch` makes, and makes again once the catalog calls it expired."""

    def __init__(self, fetch: Callable[[], str]) -> None:
        self._fetch = fetch
        self._header: str | None = None
        self._lock = threading.Lock()

    def header(self) -> str:
        with self._lock:
            if self._header is None:
                self._header = bearer(self._fetch()).header()
            return self._header

    def renew(self, refused: str) -> bool:
        with self._lock:
            if self._header == refused:
                self._header = None
        return True


def bearer(token: str) -> FixedSignIn:
    token = keep_secret(token.strip())
    if not (token and token.isascii() and token.isprintable()):
        raise Unauthorized("the token is empty or holds characters that HTTP cannot carry")
    return FixedSignIn(f"Bearer {token}")


def basic(username: str, password: str) -> FixedSignIn:
    return FixedSignIn(
        f"Basic {keep_secret(b64encode(f'{username}:{password}'.encode()).decode())}"
    )
