"""Requests to a model's API. Whatever goes wrong is `OutOfReach`, and never an empty model."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx

from provisa_dagster.model.syntax.faults import MAX_BYTES, Unreadable
from provisa_dagster.model.syntax.text import Text
from provisa_dagster.problems import BadInput, OutOfReach
from provisa_dagster.sources.location import parse_url, shown
from provisa_dagster.transport.failures import CatalogError
from provisa_dagster.transport.http import Http
from provisa_dagster.transport.signin import bearer

TOKEN_VARIABLE = "PROVISA_DAGSTER_MODEL_TOKEN"
NOT_MODIFIED = 304
_RETRIES = 4
_TOKEN_GOES = f"in ${TOKEN_VARIABLE} or in the URL, as https://:TOKEN@host"
_REMEDIES = {
    401: f"Give a valid token {_TOKEN_GOES}.",
    403: "Use a token that may read the whole model.",
    404: "Check the URL and the org.",
}


class BadAnswer(Exception):
    """The request succeeded, but its answer is not the whole model. It quotes none of it."""


class Session:
    def __init__(self, http: Http, path: str) -> None:
        self.path = path
        """That of the model's URL, with no `/` at its end."""
        self._http = http

    def get(
        self,
        path: str,
        query: Mapping[str, str | int] | None = None,
        *,
        etag: str | None = None,
        accept: Collection[int] = (),
    ) -> httpx.Response:
        """Only a request with an `etag` can come back as not modified."""
        accept = (*accept, NOT_MODIFIED) if etag else accept
        headers = {"If-None-Match": etag} if etag else {}
        response = self._http.request("GET", path, params=query, headers=headers, accept=accept)
        if response.status_code in accept:
            return response
        if response.status_code != 200:
            raise BadAnswer(f"it answered HTTP {response.status_code}, which is not a whole model")
        if len(response.content) > MAX_BYTES:
            raise BadAnswer(f"its answer is over {MAX_BYTES // 2**20} MB, which is the limit")
        if "html" in response.headers.get("Content-Type", "") or _is_markup(response.content):
            raise BadAnswer("it answered with a web page, such as a sign-in page")
        return response


@contextmanager
def session(location: str, org: str | None) -> Iterator[Session]:
    """The token is read anew each time, so it can be rotated under a running server."""
    written = parse_url(location, org)
    try:
        url = httpx.URL(f"{written.scheme}://{written.rest}")
    except httpx.InvalidURL:
        url = None
    if url is None or not url.host or url.scheme not in ("http", "https") or (url.port or 0) >> 16:
        raise BadInput(f"{shown(location)}: this URL cannot be read. Write it as https://host/path")
    if url.query:
        raise BadInput(
            f"{shown(location)}: remove the URL's query, since the whole model is always read. "
            f"A token goes {_TOKEN_GOES}"
        )
    token = written.password or written.user or os.environ.get(TOKEN_VARIABLE)
    origin = f"{url.scheme}://{url.netloc.decode()}"
    try:
        with Http(origin, sign_in=bearer(token) if token else None, retries=_RETRIES) as http:
            yield Session(http, url.raw_path.decode().rstrip("/"))
    except (CatalogError, BadAnswer) as error:
        remedy = _REMEDIES.get(getattr(error, "status", None) or 0, "")
        message = f"cannot read the model at {shown(location)}: {str(error).rstrip('.')}. {remedy}"
        raise OutOfReach(message.strip()) from None


def etag_of(response: httpx.Response) -> str | None:
    etag: str | None = response.headers.get("ETag")
    return etag if etag and etag.isascii() else None


def mapping_in(text: Text) -> dict[str, Any]:
    try:
        data = text.parse()
    except Unreadable as error:
        cause = error.fault.message.partition(". ")[0]
        raise BadAnswer(f"its answer is cut short or malformed ({cause.rstrip('.')})") from None
    if text.faults:
        raise BadAnswer(f"its answer is malformed ({text.faults[0].message.partition(':')[0]})")
    if not isinstance(data, dict):
        raise BadAnswer("its answer is empty, or is not a model")
    return data


def _is_markup(content: bytes) -> bool:
    return content[:200].lstrip().startswith(b"<")
