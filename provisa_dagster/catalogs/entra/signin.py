"""Trades a client secret for access tokens, through msal and our own HTTP client."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import httpx
from msal import ConfidentialClientApplication  # type: ignore[import-untyped]

from provisa_dagster.catalogs.entra.settings import EntraApp
from provisa_dagster.transport.failures import Refused, Unauthorized, Unavailable
from provisa_dagster.transport.http import Http, read_json
from provisa_dagster.transport.signin import RenewedSignIn

_NOT_ENTRA = "the answer is not Entra's; check `entra_authority`"


@contextmanager
def signed_in(settings: EntraApp, base_url: str, scope: str) -> Iterator[Http]:
    """A client for `base_url`. It signs in at its first request, and again when a token expires."""
    with (
        tokens(settings, scope) as fetch,
        settings.open_http(base_url, RenewedSignIn(fetch)) as http,
    ):
        yield http


@contextmanager
def tokens(settings: EntraApp, scope: str) -> Iterator[Callable[[], str]]:
    """A function that signs in anew each time it is called."""
    secret = settings.entra_client_secret.reveal() if settings.entra_client_secret else ""
    with settings.open_http(settings.entra_authority, None) as authority:
        yield partial(_token, settings, secret, scope, _Relay(authority))


def _token(settings: EntraApp, secret: str, scope: str, relay: "_Relay") -> str:
    if not secret:
        raise Unauthorized("`entra_client_secret` is empty")
    host = urlsplit(settings.entra_authority).netloc
    try:
        # A new one each time, or its cache would hand back the token that was just refused.
        application = ConfidentialClientApplication(
            settings.entra_client_id,
            secret,
            authority=f"https://{host}/{settings.entra_tenant_id}",
            http_client=relay,
            instance_discovery=False,
            azure_region=False,
        )
        return str(application.acquire_token_for_client([scope])["access_token"])
    except (ValueError, KeyError):
        raise Unavailable(_NOT_ENTRA) from None


class _Relay:
    """msal's HTTP client. Of a URL it takes the path alone, so only the authority is reached.

    It drops msal's headers, which carry its telemetry.
    """

    def __init__(self, authority: Http) -> None:
        self._authority = authority

    def get(self, url: str, **_: Any) -> httpx.Response:
        return self._send("GET", url, None)

    def post(self, url: str, *, data: dict[str, str], **_: Any) -> httpx.Response:
        return self._send("POST", url, data)

    def _send(self, method: str, url: str, form: dict[str, str] | None) -> httpx.Response:
        try:
            response = self._authority.request(
                method, urlsplit(url).path, data=form, accept=(400, 401, 403)
            )
        except Refused as error:
            raise Unavailable(f"{error}; check `entra_authority`") from None
        answer = read_json(response)
        if not isinstance(answer, dict):
            raise Unavailable(_NOT_ENTRA)
        if not response.is_success:
            said = str(answer.get("error_description") or self._authority.failure(response))
            raise Unauthorized(
                f"Entra gave no token: {said.partition('Trace ID')[0].strip()} "
                "Check `entra_tenant_id`, `entra_client_id` and `entra_client_secret`"
            )
        return response
