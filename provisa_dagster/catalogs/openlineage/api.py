"""The requests: the standard's one route, and Marquez's own reads and deletes."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

import httpx

from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.standards import openlineage
from provisa_dagster.standards.openlineage_facets import MARK
from provisa_dagster.transport import retry
from provisa_dagster.transport.failures import Unavailable
from provisa_dagster.transport.http import Http, read_json

WRITTEN_AT = "writtenAt"
"""In a dataset's mark. Marquez reuses versions, so their own dates do not say which came last."""
_ROWS_WITH_FACETS = 10  # Marquez leaves the facets out of the later rows of a page of datasets
_PAGE_ROWS = 100


def is_passing(response: httpx.Response) -> bool:
    """Marquez answers an event that it cannot parse with HTTP 500 and a body that says 400."""
    return retry.is_passing(response) and _marquez_code(response) != 400


class Events:
    """What every OpenLineage consumer takes."""

    def __init__(self, http: Http) -> None:
        self._http = http

    def send_dataset(self, dataset: Body) -> None:
        now = datetime.now(UTC)
        self._post(openlineage.dataset_event(_dated(dataset, now), now))

    def send_run(self, run: Body) -> None:
        started = datetime.now(UTC)
        run = run | {"outputs": [_dated(each, started) for each in run["outputs"]]}
        self.send_step(run, "START", started)
        self.send_step(run, "COMPLETE", datetime.now(UTC))

    def send_step(self, run: Body, step: openlineage.Step, at: datetime) -> None:
        self._post(openlineage.run_event(run, step, at))

    def _post(self, event: Body) -> None:
        response = self._http.request("POST", "/api/v1/lineage", json=event, accept=(404,))
        if response.status_code == 404:
            raise Unavailable("HTTP 404: nothing takes events at /api/v1/lineage; check `endpoint`")


class Marquez:
    """One namespace of Marquez's own API. A thing that is absent or hidden reads as None."""

    def __init__(self, http: Http, namespace: str, connections: int) -> None:
        self._http = http
        self._root = f"/api/v1/namespaces/{quote(namespace, safe='')}"
        self._connections = connections

    def answers(self) -> bool:
        listing = self._http.json("GET", "/api/v1/namespaces", params={"limit": 1}, accept=(404,))
        if listing is not None:
            _expect(listing, "namespaces")
        return listing is not None

    def dataset(self, name: str) -> Body | None:
        return self._call("GET", _path("datasets", name), "facets")

    def job(self, name: str) -> Body | None:
        return self._call("GET", _path("jobs", name), "latestRun")

    def run(self, run_id: str) -> Body | None:
        return self._request("GET", f"/api/v1/jobs/runs/{run_id}", "state")

    def hide_dataset(self, name: str) -> None:
        self._call("DELETE", _path("datasets", name), "name")

    def hide_job(self, name: str) -> None:
        self._call("DELETE", _path("jobs", name), "name")

    def datasets(self) -> Iterator[Body]:
        return self._rows("datasets", "datasets", _ROWS_WITH_FACETS)

    def jobs(self) -> Iterator[Body]:
        return self._rows("jobs", "jobs", _PAGE_ROWS)

    def versions(self, name: str) -> Iterator[Body]:
        return self._rows(f"{_path('datasets', name)}/versions", "versions", _PAGE_ROWS)

    def _rows(self, path: str, key: str, size: int) -> Iterator[Body]:
        caller = copy_context()  # so that a halted publish stops these threads too

        def page(offset: int) -> Body | None:
            params = {"limit": size, "offset": offset}
            return caller.copy().run(self._call, "GET", path, key, params=params)

        if (first := page(0)) is None:
            return
        yield from first[key]
        with ThreadPoolExecutor(self._connections) as pool:
            for later in pool.map(page, range(size, first["totalCount"], size)):
                if later is None:
                    raise Unavailable(f"{path} vanished while it was being listed")
                yield from later[key]

    def _call(self, method: str, path: str, key: str, **options: Any) -> Body | None:
        return self._request(method, f"{self._root}/{path}", key, **options)

    def _request(self, method: str, path: str, key: str, **options: Any) -> Body | None:
        response = self._http.request(method, path, accept=(404,), **options)
        if response.is_success:
            return _expect(read_json(response), key)
        # A gateway that lost its backend says 404 too, and that is not "absent".
        if _marquez_code(response) != 404:
            raise Unavailable("HTTP 404, but not from Marquez; check any proxy in front of it")
        return None


def _path(collection: str, name: str) -> str:
    return f"{collection}/{quote(name, safe='')}"


def _dated(dataset: Body, now: datetime) -> Body:
    mark = dataset["facets"][MARK] | {WRITTEN_AT: now.isoformat(timespec="microseconds")}
    named = {key: dataset[key] for key in ("namespace", "name")}
    return named | {"facets": dataset["facets"] | {MARK: mark}}


def _expect(answer: object, key: str) -> Body:
    if not isinstance(answer, dict) or key not in answer:
        raise Unavailable(f"the answer has no `{key}`, so it is not Marquez's; check `endpoint`")
    return answer


def _marquez_code(response: httpx.Response) -> object:
    try:
        return response.json()["code"]
    except (ValueError, LookupError, TypeError):
        return None
