"""The requests for entities, classifications and types."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any
from urllib.parse import quote

from provisa_dagster.catalogs.atlas import kinds
from provisa_dagster.catalogs.atlas.merge import is_live, name_of
from provisa_dagster.catalogs.chunks import chunks
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.transport.failures import Unavailable
from provisa_dagster.transport.http import Http, read_json

NO_SUCH_GUID = "404-00-005"
_NO_SUCH_TYPE = ("404-00-001", "404-00-002")
_TYPE_EXISTS = "409-00-001"
_ALREADY_CLASSIFIED = "400-00-01A"
_NOT_CLASSIFIED = ("400-00-06D", "404-00-003")

_QUERY_BYTES = 6_000  # Atlas takes 16 KB of request line and headers, and many proxies 8 KB
_GUIDS_PER_CALL = 100
_SEARCH_PAGE = 1_000


class Api:
    """Atlas's routes under `prefix`, with `params` on every call."""

    def __init__(
        self,
        http: Http,
        prefix: str = "/api/atlas/v2",
        params: Mapping[str, str] | None = None,
        vendor: str = "Atlas",
    ) -> None:
        self._http = http
        self.vendor = vendor
        self._prefix = prefix
        self._params = dict(params or {})

    def call(
        self,
        method: str,
        path: str,
        *,
        params: Body | None = None,
        expect: type | None = None,
        tolerate: Collection[str] = (),
        **options: Any,
    ) -> Any:
        """The answer, which must be of the type `expect`; None for an error code in `tolerate`.

        Atlas gives one status to unlike errors, such as 404 to invalid input, so the code decides.
        """
        response = self._http.request(
            method,
            self._prefix + path,
            params=self._params | (params or {}),
            accept=(400, 404, 409),
            **options,
        )
        if response.is_success:
            answer = read_json(response) if expect else None
            if expect and not isinstance(answer, expect):
                raise Unavailable(
                    f"the answer from {path} is not {self.vendor}'s; check `endpoint`"
                )
            return answer
        try:
            code = str(response.json()["errorCode"]).removeprefix("ATLAS-")
        except (ValueError, LookupError, TypeError):
            code = None
        if code in tolerate:
            return None
        if code is None and response.status_code == 404:
            raise Unavailable(
                f"HTTP 404, but not from {self.vendor}; check `endpoint` and any proxy"
            )
        raise self._http.failure(response)

    def type_definition(self, category: str, name: str) -> Body | None:
        """`category` is `entity` or `classification`."""
        path = f"/types/{category}def/name/{quote(name, safe='')}"
        found: Body | None = self.call("GET", path, expect=dict, tolerate=_NO_SUCH_TYPE)
        if found is not None and "name" not in found:
            raise Unavailable(
                f"the answer is not {self.vendor}'s type definition; check `endpoint`"
            )
        return found

    def define_classification(self, definition: Body) -> None:
        body = {"classificationDefs": [definition]}
        self.call("POST", "/types/typedefs", json=body, tolerate=[_TYPE_EXISTS])

    def named(
        self, type_name: str, names: Iterable[str], *, contents: bool = False, deleted: bool = False
    ) -> tuple[dict[str, Body], dict[str, Body]]:
        """The live ones (or also the `deleted`) by qualified name, and by guid what they hold.

        Without `contents`, what they hold comes with little more than its name and its marks.
        """
        found: dict[str, Body] = {}
        held: dict[str, Body] = {}
        for group in _within_a_query(names):
            params = {f"attr_{n}:qualifiedName": name for n, name in enumerate(group)}
            answer = self.call(
                "GET",
                f"/entity/bulk/uniqueAttribute/type/{type_name}",
                params=params | {"minExtInfo": not contents},
                expect=dict,
            )
            entities = sorted(answer.get("entities") or (), key=is_live)  # a live namesake wins
            found |= {name_of(each): each for each in entities if deleted or is_live(each)}
            held |= answer.get("referredEntities") or {}
        return found, held

    def upsert(self, entities: Sequence[Body]) -> dict[str, str]:
        """All or nothing. Returns the guids that Atlas gave for the negative ones."""
        answer = self.call("POST", "/entity/bulk", json={"entities": entities}, expect=dict)
        return dict(answer.get("guidAssignments") or {})

    def delete(self, guids: Sequence[str]) -> None:
        for group in chunks(guids, _GUIDS_PER_CALL):
            self.call("DELETE", "/entity/bulk", params={"guid": list(group)}, expect=dict)

    def classify(self, guid: str, classification: Body) -> None:
        path = f"/entity/guid/{guid}/classifications"
        self.call("POST", path, json=[classification], tolerate=[_ALREADY_CLASSIFIED])

    def reclassify(self, guid: str, classifications: Sequence[Body]) -> None:
        self.call("PUT", f"/entity/guid/{guid}/classifications", json=classifications)

    def declassify(self, guid: str, name: str) -> None:
        path = f"/entity/guid/{guid}/classification/{quote(name, safe='')}"
        self.call("DELETE", path, tolerate=_NOT_CLASSIFIED)

    def search(self, type_name: str, prefix: str) -> Iterator[str]:
        """The qualified names that start so, by an index that can lag for all but instances."""
        for offset in count(0, _SEARCH_PAGE):
            hits = self._search_page(type_name, prefix, offset).get("entities") or ()
            names = map(name_of, filter(is_live, hits))
            yield from (name for name in names if name.startswith(prefix))
            if len(hits) < _SEARCH_PAGE:
                return

    def _search_page(self, type_name: str, prefix: str, offset: int) -> Any:
        query: Body = {"typeName": type_name, "limit": _SEARCH_PAGE, "offset": offset}
        if type_name == kinds.INSTANCE_TYPE:
            # A DSL query for a type alone does not lag. It lists everyone's, but these are few.
            return self.call("GET", "/search/dsl", params=query, expect=dict)
        starts = {"attributeName": "qualifiedName", "operator": "startsWith"}
        query |= {
            "includeSubTypes": False,
            "excludeDeletedEntities": True,
            "entityFilters": starts | {"attributeValue": prefix},
        }
        return self.call("POST", "/search/basic", json=query, expect=dict)


def _within_a_query(names: Iterable[str]) -> Iterator[list[str]]:
    group: list[str] = []
    used = 0
    for name in names:
        size = len(f"&attr_{len(group)}%3AqualifiedName={quote(name, safe='')}")
        if group and used + size > _QUERY_BYTES:
            yield group
            group, used = [], 0
        group.append(name)
        used += size
    if group:
        yield group
