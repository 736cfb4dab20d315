"""OpenMetadata's REST API: reading, listing, creating, patching and deleting entities."""

import json
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Generic, TypeVar
from urllib.parse import quote

import httpx

from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.patches import operations, without_nulls
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.catalogs.results import ASSERTION
from provisa_dagster.transport import retry
from provisa_dagster.transport.failures import Refused, Unavailable
from provisa_dagster.transport.http import Http, read_json

_TABLES = ("tables", "columns,tableConstraints,tags,owners,domains,dataProducts,extension")
_TERMS = ("glossaryTerms", "parent,relatedTerms,extension")
# Each kind's route, and the fields that are absent from a read unless asked for.
_COLLECTIONS = {
    names.SERVICE: ("services/databaseServices", "tags"),
    names.DATABASE: ("databases", ""),
    names.SCHEMA: ("databaseSchemas", ""),
    names.TABLE: _TABLES,
    names.CONTRACT: ("dataContracts", ""),
    names.DOMAIN: ("domains", "owners"),
    names.PRODUCT: ("dataProducts", "owners,domains,tags"),
    names.CLASSIFICATION: ("classifications", ""),
    names.TAG: ("tags", ""),
    names.GLOSSARY: ("glossaries", ""),
    names.TERM_GROUP: _TERMS,
    names.TERM: _TERMS,
    names.TEST_DEFINITION: ("dataQuality/testDefinitions", ""),
    ASSERTION: ("dataQuality/testCases", "testDefinition"),
    names.USER: ("users", ""),
}
_PAGE = 100
_PATCH_ATTEMPTS = 4
_T = TypeVar("_T")


def is_passing(response: httpx.Response) -> bool:
    """A 409 on a PUT is a lost race to create, or an entity locked while it is deleted."""
    lost_race = response.status_code == 409 and response.request.method == "PUT"
    return lost_race or retry.is_passing(response)


class Memo(Generic[_T]):
    """Reads each thing once in a publish, however many threads ask. A failure is not kept."""

    def __init__(self) -> None:
        self.known: dict[Hashable, _T] = {}
        self._locks: dict[Hashable, threading.Lock] = defaultdict(threading.Lock)
        self._guard = threading.Lock()

    def get(
        self, key: Hashable, read: Callable[[], _T], stale: Callable[[_T], bool] = lambda _: False
    ) -> _T:
        with self._guard:
            lock = self._locks[key]
        with lock:
            if key not in self.known or stale(self.known[key]):
                self.known[key] = read()
            return self.known[key]


class Api:
    def __init__(self, http: Http) -> None:
        self.http = http
        self._once: Memo[str] = Memo()

    def signed_in_as(self) -> str:
        user = self.http.json("GET", "users/loggedInUser")
        if not isinstance(user, dict) or "name" not in user:
            raise Unavailable("it does not answer as OpenMetadata does; check `endpoint`")
        return str(user["name"])

    @property
    def account(self) -> str:
        return self._once.get(names.USER, self.signed_in_as)

    def named(self, kind: str, qualified: str) -> Body | None:
        """Soft-deleted or not."""
        return self._read(kind, f"name/{quote(qualified, safe='')}")

    def with_id(self, kind: str, entity_id: str, fields: str | None = None) -> Body | None:
        return self._read(kind, entity_id, fields)

    def listed(self, kind: str, **filters: str) -> Iterator[Body]:
        route, fields = _COLLECTIONS[kind]
        query = {"limit": str(_PAGE), **({"fields": fields} if fields else {}), **filters}
        while True:
            page = self.http.json("GET", route, params=query)
            yield from page["data"]
            if not (after := page["paging"].get("after")):
                return
            query["after"] = after

    def create(self, kind: str, request: Body) -> Body:
        return dict(self.http.json("PUT", _COLLECTIONS[kind][0], json=without_nulls(request)))

    def create_tables(self, requests: Sequence[Body]) -> set[str]:
        """The FQNs of those that were created. The answer is a 200 even when all failed."""
        query = {"async": "false"}
        result = self.http.json("PUT", "tables/bulk", params=query, json=without_nulls(requests))
        if result.get("status") == "success" and not result.get("failedRequest"):
            return set(map(table_fqn, requests))
        done = (each.get("request") for each in result.get("successRequest") or ())
        return {each for each in done if isinstance(each, str)}

    def update(self, kind: str, known: Body, change: Callable[[Body], Body]) -> Body:
        """Patch in the fields that `change` gives, if the entity differs.

        A PUT will not do: a bot's leaves descriptions and properties as they were, and a
        person's clears whatever it omits. `known` may be minutes old, so it only decides to skip.
        """
        if not any(operations(known, change(known))):
            return known
        for _ in range(_PATCH_ATTEMPTS):
            live = self.with_id(kind, known["id"])
            if live is None:
                raise Unavailable("it was deleted while we were writing it")
            if not (patch := list(operations(live, change(live)))):
                return live
            response = self.http.request(
                "PATCH",
                f"{_COLLECTIONS[kind][0]}/{live['id']}",
                content=json.dumps(patch, ensure_ascii=False).encode(),
                headers={
                    "Content-Type": "application/json-patch+json",
                    "If-Match": f'W/"{live["version"]}"',
                },
                accept=[412],
            )
            if response.is_success:
                return dict(read_json(response))
        raise Unavailable("someone else kept changing it while we were writing it")

    def restore(self, kind: str, entity: Body) -> Body:
        """This also brings back all that was soft-deleted inside it."""
        # A 400 says that it is not deleted, as when the first answer was lost.
        route = f"{_COLLECTIONS[kind][0]}/restore"
        response = self.http.request("PUT", route, json={"id": entity["id"]}, accept=[400])
        restored = self.with_id(kind, entity["id"])
        if restored is None or restored.get("deleted"):
            raise self.http.failure(response)
        return restored

    def delete(self, kind: str, entity: Body, *, hard: bool, recursive: bool = False) -> None:
        query = {"hardDelete": hard, "recursive": recursive}
        route = f"{_COLLECTIONS[kind][0]}/{entity['id']}"
        self.http.request("DELETE", route, params=query, accept=[404])

    def declare(self, entity_type: str, properties: dict[str, str]) -> None:
        """Define those custom properties, given with their descriptions, that the type lacks."""
        self._once.get(entity_type, lambda: self._declare(entity_type, properties))

    def _declare(self, entity_type: str, properties: dict[str, str]) -> str:
        query = {"fields": "customProperties"}
        live = self.http.json("GET", f"metadata/types/name/{entity_type}", params=query)
        present = {each["name"] for each in live.get("customProperties") or ()}
        for name in (name for name in properties if name not in present):
            text = self.http.json("GET", "metadata/types/name/string")
            definition = {
                "name": name,
                "description": properties[name],
                "propertyType": {"id": text["id"], "type": "type"},
            }
            try:
                self.http.request("PUT", f"metadata/types/{live['id']}", json=definition)
            except Refused as error:
                raise Refused(
                    f"cannot define the custom property {name} on {entity_type} ({error}); "
                    "have an administrator add it as a string"
                ) from None
        return entity_type

    def _read(self, kind: str, path: str, fields: str | None = None) -> Body | None:
        route, usual = _COLLECTIONS[kind]
        query = {"include": "all", **({"fields": fields or usual} if fields or usual else {})}
        entity: Body | None = self.http.json("GET", f"{route}/{path}", params=query, accept=[404])
        return entity


def table_fqn(request: Body) -> str:
    return f"{request['databaseSchema']}.{names.fqn(request['name'])}"
