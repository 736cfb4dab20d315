"""The REST APIs of BigQuery and Analytics Hub."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import httpx

from provisa_dagster.catalogs.analytics_hub.names import Dataset
from provisa_dagster.catalogs.analytics_hub.settings import AnalyticsHubSettings
from provisa_dagster.catalogs.google.signin import read_key
from provisa_dagster.catalogs.protocol import Body, Health, Reach
from provisa_dagster.transport import retry
from provisa_dagster.transport.failures import CatalogError, Unavailable
from provisa_dagster.transport.http import Http

_TRIES_AGAINST_OTHER_WRITERS = 5
_PAGE = 1000


class Api:
    """Every path starts with `projects/`. Fixed ids and etags make each write safe to repeat."""

    def __init__(self, http: Http, page_size: str) -> None:
        self._http = http
        self._page_size = page_size

    def find(self, path: str, **params: Any) -> Body | None:
        return self._call("GET", path, accept=(404,), params=params)

    def pages(self, path: str, field: str, **params: Any) -> Iterator[Body]:
        """Nothing, if what would hold them is not there."""
        params[self._page_size] = _PAGE
        while page := self.find(path, **params):
            if missed := page.get("unreachable"):
                raise Unavailable(f"BigQuery could not reach {', '.join(missed)}")
            yield from page.get(field, ())
            if not page.get("nextPageToken"):
                return
            params["pageToken"] = page["nextPageToken"]

    def datasets(self, project: str) -> Iterator[Body]:
        return self.pages(f"projects/{project}/datasets", "datasets", all=True)

    def contents(self, dataset: Dataset) -> dict[str, Body]:
        """Its tables and views by name, with their labels but no schema."""
        listed = self.pages(f"{dataset.path}/tables", "tables")
        return {each["tableReference"]["tableId"]: each for each in listed}

    def create(self, collection: str, name: str, body: Body, **params: Any) -> Body:
        """Or whatever has that name by now, so look at its mark."""
        made = self._call("POST", collection, accept=(409,), json=body, params=params)
        if made := made or self.find(name):
            return made
        raise Unavailable(f"{name} can be neither created nor read; publish again")

    def patch(self, path: str, body: Body, **params: Any) -> None:
        self._call("PATCH", path, json=body, params=params)

    def converge(
        self, path: str, live: Body, change: Callable[[Body], Body], **params: Any
    ) -> Body:
        """Patch by `change(live)`, unless it is empty. If someone wrote meanwhile, start again."""
        for _ in range(_TRIES_AGAINST_OTHER_WRITERS):
            if not (patch := change(live)):
                return live
            sent = {"json": patch, "params": params, "headers": {"If-Match": live["etag"]}}
            if written := self._call("PATCH", path, accept=(412,), **sent):
                return written
            read = {name: value for name, value in params.items() if name != "updateMode"}
            live = self._call("GET", path, params=read) or live
        raise Unavailable(f"someone else keeps changing {path}; publish again")

    def delete(self, path: str) -> None:
        self._http.request("DELETE", path, accept=(404,))

    def check(self, project: str) -> Health:
        """Of BigQuery."""
        try:
            self._call("GET", f"projects/{project}/datasets", params={self._page_size: 1})
        except CatalogError as error:
            if error.status not in (400, 404):
                return Health.failed(error)
            remedy = "check `federation_engine_url`, `gcp_project` and `bigquery_endpoint`"
            return Health(Reach.UNREACHABLE, f"cannot read {project} ({error}); {remedy}")
        return Health()

    def _call(self, method: str, path: str, **options: Any) -> Body | None:
        """None for a status that `accept` names."""
        answer = self._http.json(method, path, **options)
        if answer is None or isinstance(answer, dict):
            return answer
        raise Unavailable(f"{path} was not answered as Google's APIs answer; check the endpoints")


class Google(NamedTuple):
    bigquery: Api
    hub: Api
    account: str
    """The service account's address."""


@contextmanager
def connected(settings: AnalyticsHubSettings) -> Iterator[Google]:
    key = read_key(settings.google_service_account_json.reveal(), settings.endpoint)
    bigquery_url = f"{settings.bigquery_endpoint}/bigquery/v2"
    with (
        settings.signed_in() as sign_in,
        settings.open_http(bigquery_url, sign_in, is_passing=_is_passing) as bigquery,
        settings.open_http(f"{settings.endpoint}/v1", sign_in) as hub,
    ):
        yield Google(Api(bigquery, "maxResults"), Api(hub, "pageSize"), key["client_email"])


def _is_passing(response: httpx.Response) -> bool:
    """BigQuery throttles with a 403."""
    throttled = response.status_code == 403 and '"rateLimitExceeded"' in response.text
    return throttled or retry.is_passing(response)
