"""The requests for glossaries, terms and assignments. What is absent reads as None."""

from collections.abc import Iterator, Sequence
from itertools import count

from provisa_dagster.catalogs.atlas.api import NO_SUCH_GUID, Api
from provisa_dagster.catalogs.atlas.merge import is_live
from provisa_dagster.catalogs.atlas.ownership import ENTRY_SOURCE, is_our_entry
from provisa_dagster.catalogs.chunks import chunks
from provisa_dagster.catalogs.protocol import Body

_GLOSSARY_EXISTS = "409-00-007"
_TERM_EXISTS = "409-00-009"
_PAGE = 200
_ASSIGNMENTS_PER_CALL = 200


class GlossaryApi:
    def __init__(self, api: Api) -> None:
        self._api = api
        self.vendor = api.vendor

    def glossary(self, name: str) -> Body | None:
        # As an entity, since the list of glossaries loads every term of every one of them.
        found, _ = self._api.named("AtlasGlossary", [name])
        return self._read(f"/glossary/{found[name]['guid']}") if name in found else None

    def create_glossary(self, glossary: Body) -> None:
        self._api.call("POST", "/glossary", json=glossary, tolerate=[_GLOSSARY_EXISTS])

    def replace_glossary(self, glossary: Body) -> None:
        self._api.call("PUT", f"/glossary/{glossary['guid']}", json=glossary)

    def delete_glossary(self, guid: str) -> None:
        self._api.call("DELETE", f"/glossary/{guid}", tolerate=[NO_SUCH_GUID])

    def terms(self, glossary: str) -> Iterator[Body]:
        return self._paged(f"/glossary/{glossary}/terms")

    def term(self, guid: str) -> Body | None:
        return self._read(f"/glossary/term/{guid}")

    def create_term(self, term: Body) -> Body | None:
        """None if there is one already, as when the answer to the first try was lost."""
        created: Body | None = self._api.call(
            "POST", "/glossary/term", json=term, expect=dict, tolerate=[_TERM_EXISTS]
        )
        return created

    def replace_term(self, term: Body) -> None:
        self._api.call("PUT", f"/glossary/term/{term['guid']}", json=term)

    def delete_term(self, guid: str) -> None:
        self._api.call("DELETE", f"/glossary/term/{guid}", tolerate=[NO_SUCH_GUID])

    def assignments(self, term: Body) -> list[Body]:
        """Atlas sends them along with the term."""
        return list(filter(is_live, term.get("assignedEntities") or ()))

    def is_our_assignment(self, assignment: Body) -> bool:
        return is_our_entry(assignment)

    def assign(self, term: str, entities: Sequence[Body]) -> None:
        ours = {
            "typeName": "AtlasGlossarySemanticAssignment",
            "attributes": {"source": ENTRY_SOURCE},
        }
        for group in chunks(entities, _ASSIGNMENTS_PER_CALL):
            body = [each | {"relationshipAttributes": ours} for each in group]
            self._api.call("POST", f"/glossary/terms/{term}/assignedEntities", json=body)

    def unassign(self, term: str, assignments: Sequence[Body]) -> None:
        for group in chunks(assignments, _ASSIGNMENTS_PER_CALL):
            body = [{key: each[key] for key in ("guid", "relationshipGuid")} for each in group]
            path = f"/glossary/terms/{term}/assignedEntities"
            self._api.call("PUT", path, json=body)

    def _paged(self, path: str, **params: object) -> Iterator[Body]:
        for offset in count(0, _PAGE):
            paging = {"limit": _PAGE, "offset": offset}
            page = self._api.call("GET", path, params=params | paging, expect=list)
            yield from page
            if len(page) < _PAGE:
                return

    def _read(self, path: str) -> Body | None:
        found: Body | None = self._api.call("GET", path, expect=dict, tolerate=[NO_SUCH_GUID])
        return found
