"""Signs in to a workspace, and carries the SDK's calls over our own HTTP client.

The SDK's `Config` and `WorkspaceClient` are never built. They read `DATABRICKS_*` variables and
`~/.databrickscfg`, ask the host for its metadata, and describe this machine in the User-Agent.
"""

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from typing import Any

from provisa_dagster.catalogs.unity_catalog.settings import WorkspaceSettings
from provisa_dagster.catalogs.warehouse.engine_url import EngineUrl
from provisa_dagster.transport.failures import Unauthorized, Unavailable
from provisa_dagster.transport.http import Http, read_json, reason_in
from provisa_dagster.transport.signin import RenewedSignIn, SignIn, basic, bearer

_THIS_MACHINE = ("127.0.0.1", "::1", "localhost")
_RENEW_AFTER_LIFE = 0.9


@contextmanager
def connected(origin: str, token: str | None, settings: WorkspaceSettings) -> Iterator[Http]:
    with ExitStack() as stack:
        sign_in: SignIn
        if settings.client_id and settings.client_secret:
            client = basic(settings.client_id, settings.client_secret.reveal())
            sign_in = _ServicePrincipal(stack.enter_context(settings.open_http(origin, client)))
        else:
            sign_in = bearer(token or "")
        yield stack.enter_context(settings.open_http(origin, sign_in))


def origin_of(url: EngineUrl) -> str:
    """Only what never leaves this machine goes without TLS."""
    scheme = "http" if url.host in _THIS_MACHINE else "https"
    return scheme + url.address().removeprefix(url.kind)


class Carrier:
    """Stands where the SDK's service classes expect its `ApiClient`."""

    _cfg = SimpleNamespace(workspace_id=None)

    def __init__(self, http: Http) -> None:
        self._http = http

    def do(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, Any] | None = None,
        body: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> dict[str, Any]:
        response = self._http.request(method, path, params=query, json=body, headers=headers)
        answer = read_json(response)
        if not isinstance(answer, dict):
            raise Unavailable(f"{path} did not answer as Databricks does; check the host")
        return answer


class _ServicePrincipal:
    """Renews its token ahead of time, since an expired one can get a 403 in place of a 401."""

    def __init__(self, http: Http) -> None:
        self._http = http
        self._renew_at = math.inf
        self._tokens = RenewedSignIn(self._fetch)

    def header(self) -> str:
        due, header = self._renew_at, self._tokens.header()
        if time.monotonic() >= due:
            self.renew(header)
        return self._tokens.header()

    def renew(self, refused: str) -> bool:
        return self._tokens.renew(refused)

    def _fetch(self) -> str:
        form = {"grant_type": "client_credentials", "scope": "all-apis"}
        response = self._http.request("POST", "/oidc/v1/token", data=form, accept=(400, 401, 403))
        if not response.is_success:
            raise Unauthorized(
                f"`client_id` and `client_secret` got no token: {reason_in(response)}"
            )
        answer = read_json(response)
        if not (isinstance(answer, dict) and answer.get("access_token")):
            raise Unavailable("the workspace answered the sign-in with no access token")
        life = float(answer.get("expires_in", math.inf))
        self._renew_at = time.monotonic() + life * _RENEW_AFTER_LIFE
        return str(answer["access_token"])
