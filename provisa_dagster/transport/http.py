"""One pooled, thread-safe HTTP client per catalog, which retries and sorts its failures."""

import ssl
from collections.abc import Callable, Collection, Mapping
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, Self

import httpx

from provisa_dagster.transport import retry
from provisa_dagster.transport.credential import scrub
from provisa_dagster.transport.failures import CatalogError, Refused, Unauthorized, Unavailable
from provisa_dagster.transport.halt import checkpoint, pause
from provisa_dagster.transport.pacing import Pace
from provisa_dagster.transport.signin import SignIn

_LONGEST_REASON = 600
_REASON_KEYS = ("message", "errorMessage", "userMessage", "detail", "error", "errors")


class Http:
    """Raises `Refused`, `Unavailable` or `Unauthorized` for every answer but a success."""

    def __init__(
        self,
        base_url: str,
        *,
        sign_in: SignIn | None = None,
        timeout_seconds: float = 30,
        connections: int = 8,
        retries: int = 7,
        ca_bundle: Path | None = None,
        proxy: str | None = None,
        headers: Mapping[str, str] | None = None,
        pace: Pace | None = None,
        is_passing: Callable[[httpx.Response], bool] = retry.is_passing,
        block_seconds: float = 0,
    ) -> None:
        """`block_seconds` is how long to wait after a 429 that has no `Retry-After`."""
        self._block_seconds = block_seconds
        self._sign_in = sign_in
        self._retries = retries
        self._pace = pace
        self._is_passing = is_passing
        try:
            self._client = httpx.Client(
                base_url=base_url,
                headers={"User-Agent": "provisa-dagster", **(headers or {})},
                timeout=timeout_seconds,
                limits=httpx.Limits(max_connections=None, max_keepalive_connections=connections),
                verify=ssl.create_default_context(cafile=ca_bundle) if ca_bundle else _trusted(),
                proxy=proxy,
                trust_env=False,  # no .netrc, no ambient proxy
            )
        except OSError as error:
            raise Unavailable(f"cannot read ca_bundle {ca_bundle}: {error}") from None
        except (ValueError, httpx.InvalidURL):
            raise Unavailable("proxy is not a URL such as http://proxy.example.com:3128") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def request(
        self,
        method: str,
        path: str,
        *,
        accept: Collection[int] = (),
        idempotent: bool = True,
        **content: Any,
    ) -> httpx.Response:
        """Send, with httpx's `json`, `params`, `content`, `files` and `headers`.

        `accept` names further statuses to return, such as 404. A request that is not `idempotent`
        is sent again only when the first certainly had no effect.
        """
        request = self._client.build_request(method, path, **content)
        response = self._send_with_retries(request, idempotent)
        refused = request.headers.get("Authorization", "")
        if response.status_code == 401 and self._sign_in and self._sign_in.renew(refused):
            response = self._send_with_retries(request, idempotent)
        if response.is_success or response.status_code in accept:
            return response
        raise self.failure(response)

    def json(self, method: str, path: str, **options: Any) -> Any:
        """The answer's JSON; None when its status is one of `accept`."""
        response = self.request(method, path, **options)
        return read_json(response) if response.is_success else None

    def failure(self, response: httpx.Response) -> CatalogError:
        status = response.status_code
        message = f"HTTP {status}: {reason_in(response)}"
        if status == 401:
            return Unauthorized(message, status=status)
        if response.is_redirect:
            where = response.headers.get("Location", "").partition("?")[0]
            return Unavailable(f"HTTP {status}: redirected to {where}; check the endpoint")
        kind = Unavailable if self._is_passing(response) else Refused
        return kind(message, status=status)

    def _send_with_retries(self, request: httpx.Request, idempotent: bool) -> httpx.Response:
        for attempt in count():
            try:
                response = self._send(request)
            except httpx.TransportError as error:
                if attempt >= retry.retries_after(error, self._retries, idempotent=idempotent):
                    raise _no_answer(request, error) from None
                pause(retry.backoff(attempt))
                continue
            except httpx.DecodingError as error:
                raise _no_answer(request, error) from None
            repeatable = idempotent or response.status_code in retry.TURNED_AWAY
            if attempt >= self._retries or not (repeatable and self._is_passing(response)):
                break
            is_blocked = response.status_code == 429 and "Retry-After" not in response.headers
            wait = self._block_seconds if is_blocked else retry.asked_wait(response)
            if wait > retry.LONGEST_WAIT_SECONDS:
                break
            pause(max(wait, retry.backoff(attempt)))
        return response

    def _send(self, request: httpx.Request) -> httpx.Response:
        if self._pace:
            self._pace.wait_turn()
        if self._sign_in:
            request.headers["Authorization"] = self._sign_in.header()
        checkpoint()
        return self._client.send(request)


@cache
def _trusted() -> ssl.SSLContext:
    """The system's authorities, which take 50 ms to load."""
    return ssl.create_default_context()


def read_json(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise Unavailable(
            f"{response.request.url.path} did not answer with JSON; check that the endpoint is "
            "the catalog's API and not a web or sign-in page"
        ) from None


def reason_in(response: httpx.Response) -> str:
    """The server's own words for a failure, on one short line."""
    try:
        reason: Any = response.json()
    except ValueError:
        reason = "" if "html" in response.headers.get("Content-Type", "") else response.text
    while isinstance(reason, dict) and (key := next(filter(reason.get, _REASON_KEYS), None)):
        reason = reason[key]
    # Scrubbed before it is cut, or half a secret would get through.
    line = " ".join(scrub(str(reason or response.reason_phrase)).split())
    return line if len(line) <= _LONGEST_REASON else f"{line[:_LONGEST_REASON]}…"


def _no_answer(request: httpx.Request, error: httpx.RequestError) -> Unavailable:
    cause = "timed out" if isinstance(error, httpx.TimeoutException) else str(error)
    return Unavailable(f"no answer from {request.url.netloc.decode()}: {cause}")
