"""Collibra's core REST API: sign-in, paging, and removal in bulk."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

from provisa_dagster.catalogs.chunks import chunks
from provisa_dagster.catalogs.collibra.settings import API_PATH, CollibraSettings
from provisa_dagster.catalogs.collibra.vocabulary import Row
from provisa_dagster.transport.failures import Refused, Unauthorized, Unavailable
from provisa_dagster.transport.http import Http
from provisa_dagster.transport.signin import RenewedSignIn

PAGE = 1000
_REMOVED_AT_ONCE = 500

Given = TypeVar("Given")
Result = TypeVar("Result")


class Api:
    def __init__(self, http: Http, connections: int) -> None:
        self.http = http
        self._connections = connections

    def get(self, path: str, **query: Any) -> Any:
        """None if there is no such thing."""
        return self.http.json("GET", path, params=query, accept=(404,))

    def listed(self, path: str, **query: Any) -> Iterator[Row]:
        offset = 0
        while True:
            page = self._page(path, offset=offset, limit=PAGE, **query)
            yield from page["results"]
            offset += len(page["results"])
            if not page["results"] or (
                len(page["results"]) < PAGE and offset >= page.get("total", 0)
            ):
                return

    def scanned(self, path: str, **query: Any) -> Iterator[Row]:
        """By cursor, which skips no row when others edit meanwhile. Only some lists have one."""
        cursor: str | None = ""
        while cursor is not None:
            page = self._page(path, cursor=cursor, limit=PAGE, **query)
            cursor = (page["results"] and page.get("nextCursor")) or None
            if cursor is None and page.get("total", -1) > len(page["results"]):
                raise Unavailable(f"{path} does not page by cursor; this Collibra is too old")
            yield from page["results"]

    def named(self, path: str, name: str, **query: Any) -> Row | None:
        rows = self.listed(path, name=name, nameMatchMode="EXACT", **query)
        return next((row for row in rows if row["name"] == name), None)

    def about(self, path: str, id_filter: str, ids: Sequence[str], **query: Any) -> Iterator[Row]:
        """The rows about these assets, and perhaps about others.

        Attributes and relations can be listed for one asset or for the whole tenant, with nothing
        between, so this takes whichever way needs fewer requests.
        """
        if not ids:
            return
        break_even = min(len(ids) * PAGE, 2**31 - 1)
        total = self._page(path, limit=1, countLimit=break_even, **query).get("total", -1)
        if 0 <= total < break_even:
            yield from self.scanned(path, **query)
            return
        for rows in self.each(
            lambda one: list(self.scanned(path, **{id_filter: one}, **query)), ids
        ):
            yield from rows

    def each(self, call: Callable[[Given], Result], given: Iterable[Given]) -> list[Result]:
        """On several connections. The first failure is raised, and drops those not yet begun."""
        pool = ThreadPoolExecutor(self._connections, "collibra")
        try:
            futures = [pool.submit(copy_context().run, call, one) for one in given]
            return [future.result() for future in futures]
        finally:
            pool.shutdown(cancel_futures=True)

    def remove(self, path: str, ids: Sequence[str]) -> None:
        """One that is already gone fails a whole bulk request, so those are then sent singly."""
        remove_one = partial(self.http.request, "DELETE", accept=(404,))
        for some in chunks(list(ids), _REMOVED_AT_ONCE):
            if remove_one(f"{path}/bulk", json=some).status_code == 404:
                self.each(remove_one, [f"{path}/{one}" for one in some])

    def _page(self, path: str, **query: Any) -> Mapping[str, Any]:
        try:
            page = self.http.json("GET", path, params=query)
        except Refused as error:  # no item is to blame, so the engine must not split the batch
            raise Unavailable(f"cannot read {path}: {error}", status=error.status) from None
        if not isinstance(page, dict) or not isinstance(page.get("results"), list):
            raise Unavailable(f"{path} did not answer with a list; check the endpoint")
        return page


@contextmanager
def open_api(settings: CollibraSettings) -> Iterator[Api]:
    is_oauth = settings.auth_mode == "oauth"
    sign_in = RenewedSignIn(partial(_fetch_token, settings)) if is_oauth else settings.sign_in()
    with settings.open_http(settings.endpoint + API_PATH, sign_in) as http:
        yield Api(http, settings.connections)


def _fetch_token(settings: CollibraSettings) -> str:
    form = {
        "grant_type": "client_credentials",
        "client_id": settings.client_id,
        "client_secret": settings.client_secret and settings.client_secret.reveal(),
    }
    with settings.open_http(settings.endpoint, None) as http:
        try:
            answer = http.json("POST", "/rest/oauth/v2/token", data=form)
        except Refused as error:
            kind = Unavailable if error.status == 404 else Unauthorized
            raise kind(f"no token for the application: {error}") from None
    if not isinstance(answer, dict) or not isinstance(answer.get("access_token"), str):
        raise Unavailable("the token request was answered without a token; check the endpoint")
    return str(answer["access_token"])
