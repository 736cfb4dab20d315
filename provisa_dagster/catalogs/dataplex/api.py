"""Dataplex's REST API: within its quotas, through its pages, and to the end of its operations."""

from collections.abc import Iterator
from typing import Any

from provisa_dagster.catalogs.dataplex.settings import DataplexSettings
from provisa_dagster.catalogs.polling import StillRunning, follow
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.transport.failures import Refused, Unavailable
from provisa_dagster.transport.http import Http, read_json
from provisa_dagster.transport.pacing import Pace

_LONGEST_QUOTA_NAP_SECONDS = 15
# A failed operation has a gRPC code. These are the ones that callers tell apart.
_HTTP_STATUSES = {5: 404, 6: 409, 7: 403, 10: 409}
_PASSING_CODES = frozenset({1, 2, 4, 8, 13, 14})


class Api:
    """Every name here is whole, starting with `projects/`."""

    def __init__(self, http: Http, settings: DataplexSettings) -> None:
        self._http = http
        self.settings = settings
        self._paces = {quota: Pace(rate / 60) for quota, rate in settings.quotas}

    def call(self, method: str, name: str, *, body: Body | None = None, **params: Any) -> Body:
        """Fixed ids make every write safe to send twice."""
        quota = _quota(method, name)
        spent: list[Unavailable] = []

        def answer() -> Body | None:
            if quota:
                self._paces[quota].wait_turn()
            try:
                return self._object(method, f"/v1/{name}", json=body, params=params)
            except Unavailable as error:
                if error.status != 429:
                    raise
                spent.append(error)
                return None

        seconds = self.settings.quota_wait_seconds
        try:
            return follow(
                answer, what=name, seconds=seconds, longest_wait=_LONGEST_QUOTA_NAP_SECONDS
            )
        except StillRunning:
            remedy = f"lower `quotas.{quota}`, or ask Google for more" if quota else "publish again"
            message = f"the quota was still spent after {seconds:g} seconds ({spent[-1]}); {remedy}"
            raise Unavailable(message, status=429) from None

    def find(self, name: str, method: str = "GET") -> Body | None:
        try:
            return self.call(method, name)
        except Refused as error:
            if error.status != 404:
                raise
            return None

    def pages(self, name: str, field: str, **params: Any) -> Iterator[Body]:
        while True:
            page = self.call("GET", name, **params)
            if missed := page.get("unreachable") or page.get("unreachableLocations"):
                raise Unavailable(f"Dataplex could not reach {', '.join(missed)}")
            yield from page.get(field, ())
            if not page.get("nextPageToken"):
                return
            params["pageToken"] = page["nextPageToken"]

    def change(self, method: str, name: str, *, body: Body | None = None, **params: Any) -> Body:
        """The resource as the write left it, whether that took an operation or not."""
        answer = self.call(method, name, body=body, **params)
        if "/operations/" not in answer.get("name", ""):
            return answer
        if not answer.get("done"):
            answer = self._ended(answer["name"])
        if error := answer.get("error"):
            kind = Unavailable if error.get("code") in _PASSING_CODES else Refused
            message = f"the operation failed: {error.get('message', 'no reason given')}"
            raise kind(message, status=_HTTP_STATUSES.get(error.get("code")))
        return dict(answer.get("response", {}))

    def project_number(self, project: str) -> str:
        if project.isdecimal():
            return project
        url = f"{self.settings.resource_manager_endpoint}/v3/projects/{project}"
        try:
            return str(self._object("GET", url)["name"]).removeprefix("projects/")
        except Refused as error:
            raise Refused(
                f"entry links need the number of the project {project} ({error}); enable the Cloud "
                "Resource Manager API and grant resourcemanager.projects.get, or set `gcp_project` "
                "to the number"
            ) from None

    def _ended(self, operation: str) -> Body:
        def ended() -> Body | None:
            state = self.call("GET", operation)
            return state if state.get("done") else None

        try:
            return follow(ended, what=operation, seconds=self.settings.timeout_seconds)
        except StillRunning as error:
            remedy = "it may yet succeed, so publish again, or raise `timeout_seconds`"
            raise Unavailable(f"the operation {error}; {remedy}") from None
        except Refused as error:  # which says nothing of the resource, so its status must go
            raise Unavailable(f"cannot follow the operation {operation} ({error})") from None

    def _object(self, method: str, url: str, **content: Any) -> Body:
        answer = read_json(self._http.request(method, url, **content))
        if not isinstance(answer, dict):
            raise Unavailable(f"{url} did not answer as Google's API does; check the endpoint")
        return answer


def _quota(method: str, name: str) -> str | None:
    """The field of `Quotas` that a request counts against."""
    if name.endswith(":lookupEntryLinks"):
        return "link_lookups"
    collections = name.split("/")[4::2]
    if "operations" in collections:
        return None
    if "dataProducts" not in collections:
        return "entry_reads" if method == "GET" else "entry_writes"
    if method == "GET":
        return "product_reads"
    if "dataAssets" in collections:
        return "asset_writes"
    return "product_updates" if method == "PATCH" else "product_creates"
