"""The few routes of DataHub's metadata service that we call."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from provisa_dagster.catalogs.chunks import chunks
from provisa_dagster.catalogs.datahub.proposals import Live
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.transport.failures import Refused, Unavailable
from provisa_dagster.transport.http import Http

HEADERS = {"X-RestLi-Protocol-Version": "2.0.0"}
PROPOSALS_PER_REQUEST = 200
_URNS_PER_READ = 100
_HITS_PER_PAGE = 1_000
_SCROLL = """query($input: ScrollAcrossEntitiesInput!) {
  scrollAcrossEntities(input: $input) { nextScrollId searchResults { entity { urn } } }
}"""


def where(field: str, value: str, condition: str = "EQUAL", *, negated: bool = False) -> Body:
    return {"field": field, "values": [value], "condition": condition, "negated": negated}


def is_conflict(error: Refused) -> bool:
    """Whether an aspect changed between our read and our write."""
    return error.status == 412 or "Expected version" in str(error)


class Api:
    def __init__(self, http: Http) -> None:
        self._http = http

    def release(self) -> str:
        """Such as `v1.6.0`. This route asks for no credential."""
        config = self._http.json("GET", "/config", accept=(404,))
        if not isinstance(config, dict) or config.get("noCode") != "true":
            raise Unavailable(
                "this is not DataHub's metadata service; the endpoint usually ends in "
                ":8080, /api/gms or /gms"
            )
        return str(config.get("versions", {}).get("acryldata/datahub", {}).get("version", ""))

    def account(self) -> str:
        return str(self._graphql("{ me { corpUser { urn } } }")["me"]["corpUser"]["urn"])

    def read(self, entity: str, urns: Iterable[str], aspects: Sequence[str]) -> dict[str, Live]:
        """From the primary store, never the search index. Every URN is in the answer."""
        found = {urn: Live(urn) for urn in urns}
        asked = [{"urn": urn, **{aspect: {} for aspect in aspects}} for urn in found]
        for some in chunks(asked, _URNS_PER_READ):
            rows = self._http.json(
                "POST",
                f"/openapi/v3/entity/{entity}/batchGet",
                params={"systemMetadata": "true"},
                json=some,
            )
            if not isinstance(rows, list):
                raise Unavailable("DataHub's answer to a read is not a list of entities")
            found.update((row["urn"], _live(row, aspects)) for row in rows)
        return found

    def propose(self, proposals: list[Body]) -> None:
        """All of them are stored, or none."""
        body = {"proposals": proposals, "async": "false"}
        self._http.json("POST", "/aspects", params={"action": "ingestProposalBatch"}, json=body)

    def delete(self, urn: str) -> None:
        self._http.json("POST", "/entities", params={"action": "delete"}, json={"urn": urn})

    def search(self, types: Sequence[str], *alternatives: list[Body]) -> Iterator[str]:
        """The URNs that meet all conditions of any alternative, soft-deleted or not. It lags."""
        asked: Body = {
            "types": types,
            "query": "*",
            "count": _HITS_PER_PAGE,
            "orFilters": [{"and": conditions} for conditions in alternatives],
            "searchFlags": {"includeSoftDeleted": True, "skipCache": True},
        }
        while True:
            page = self._graphql(_SCROLL, input=asked)["scrollAcrossEntities"]
            yield from (hit["entity"]["urn"] for hit in page["searchResults"])
            if not (page["nextScrollId"] and page["searchResults"]):
                return
            asked["scrollId"] = page["nextScrollId"]

    def _graphql(self, query: str, **variables: Any) -> Any:
        body = {"query": query, "variables": variables}
        answer = self._http.json("POST", "/api/graphql", json=body)
        if errors := answer.get("errors"):
            error = errors[0]
            status = error.get("extensions", {}).get("code")
            raise Refused(f"GraphQL: {error.get('message')}", status=status)
        return answer["data"]


def _live(row: Body, aspects: Sequence[str]) -> Live:
    held = {aspect: row[aspect] for aspect in aspects if row.get(aspect)}
    return Live(
        row["urn"],
        {aspect: each["value"] for aspect, each in held.items()},
        # A row from before DataHub counted versions passes for the first.
        {a: str((each.get("systemMetadata") or {}).get("version", 1)) for a, each in held.items()},
    )
