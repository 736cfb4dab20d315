"""Atlas's requests as Microsoft Purview's Data Map takes and answers them."""

from collections.abc import Iterable, Iterator, Sequence

from provisa_dagster.catalogs.atlas import kinds
from provisa_dagster.catalogs.atlas.api import Api
from provisa_dagster.catalogs.atlas.descriptions import RICH_TEXT
from provisa_dagster.catalogs.atlas.merge import linked, name_of
from provisa_dagster.catalogs.chunks import chunks
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.transport.failures import Unavailable
from provisa_dagster.transport.http import Http

_VERSION = {"api-version": "2023-09-01"}
_NAMED_LINKS = (*kinds.PARENT_LINKS.values(), "inputs", "outputs")
_GUIDS_PER_CALL = 100
_SEARCH_PAGE = 1_000


class DataMapApi(Api):
    def __init__(self, http: Http, collection: str | None) -> None:
        super().__init__(http, "/datamap/api/atlas/v2", _VERSION, "Purview")
        self._discovery = Api(http, "/datamap/api", _VERSION, self.vendor)
        self._placement = {"collectionId": collection} if collection else {}
        self._names: dict[str, str] = {}
        self._contacts: dict[str, Body | None] = {}

    def named(
        self, type_name: str, names: Iterable[str], *, contents: bool = False, **more: bool
    ) -> tuple[dict[str, Body], dict[str, Body]]:
        found, held = super().named(type_name, names, contents=contents, **more)
        read = (*found.values(), *(held.values() if contents else ()))
        self._names.update((each["guid"], name_of(each)) for each in read)
        self._contacts.update((each["guid"], each.get("contacts")) for each in read)
        self._name([end for each in read for link in _NAMED_LINKS for end in linked(each, link)])
        return found, held

    def upsert(self, entities: Sequence[Body]) -> dict[str, str]:
        """Naming a collection moves an entity there, so only new ones are sent with it."""
        sent = list(map(self._as_sent, entities))
        new = [each for each in sent if self._placement and each["guid"].startswith("-")]
        rest = [each for each in sent if not (self._placement and each["guid"].startswith("-"))]
        guids: dict[str, str] = {}
        if new:
            body = {"entities": new}
            made = self.call("POST", "/entity/bulk", params=self._placement, json=body, expect=dict)
            guids = made.get("guidAssignments") or {}
        return guids | (super().upsert(rest) if rest else {})

    def classify(self, guid: str, classification: Body) -> None:
        super().classify(guid, _unpropagated(classification))

    def reclassify(self, guid: str, classifications: Sequence[Body]) -> None:
        super().reclassify(guid, list(map(_unpropagated, classifications)))

    def search(self, type_name: str, prefix: str) -> Iterator[str]:
        holds = {"attributeName": "qualifiedName", "operator": "contains", "attributeValue": prefix}
        query: Body = {"limit": _SEARCH_PAGE, "filter": {"and": [{"entityType": type_name}, holds]}}
        while True:
            page = self._discovery.call("POST", "/search/query", json=query, expect=dict)
            hits, token = page.get("value") or (), page.get("continuationToken")
            yield from (name for name in map(name_of, hits) if name.startswith(prefix))
            if not hits or token in (None, "", query.get("continuationToken")):
                return
            query["continuationToken"] = token

    def _name(self, ends: list[Body]) -> None:
        """Purview gives a link's end by guid alone, and ours are told by their names."""
        nameless = [end for end in ends if not name_of(end)]
        unknown = sorted({end["guid"] for end in nameless if end["guid"] not in self._names})
        for group in chunks(unknown, _GUIDS_PER_CALL):
            params = {"guid": list(group), "minExtInfo": True, "ignoreRelationships": True}
            read = self.call("GET", "/entity/bulk", params=params, expect=dict)
            self._names.update((each["guid"], name_of(each)) for each in read.get("entities") or ())
        for end in nameless:
            if end["guid"] not in self._names:
                raise Unavailable(f"the linked entity {end['guid']} cannot be read")
            end["qualifiedName"] = self._names[end["guid"]]

    def _as_sent(self, entity: Body) -> Body:
        """Stewards' contacts go along. Our `userDescription` must never be shown as HTML."""
        marks = dict(entity["customAttributes"])
        if "userDescription" in entity["attributes"]:
            marks.pop(RICH_TEXT, None)
        sent = entity | {"customAttributes": marks}
        if contacts := self._contacts.get(entity["guid"]):
            sent["contacts"] = contacts
        if "classifications" in entity:
            sent["classifications"] = list(map(_unpropagated, entity["classifications"]))
        return sent


def _unpropagated(classification: Body) -> Body:
    """Purview's classifications have no such field."""
    return {key: value for key, value in classification.items() if key != "propagate"}
