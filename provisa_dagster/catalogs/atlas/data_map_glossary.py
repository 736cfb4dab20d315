"""The glossary's requests as Purview's Data Map takes and answers them.

It has no `additionalAttributes`, so ours travel as one line of `usage`. A term relation has no
`source`, so ours are told by their `description`.
"""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl, urlencode

from provisa_dagster.catalogs.atlas.glossary_api import GlossaryApi
from provisa_dagster.catalogs.atlas.merge import is_live
from provisa_dagster.catalogs.atlas.ownership import ENTRY_SOURCE
from provisa_dagster.catalogs.chunks import chunks
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.transport.failures import Refused

_MARKS = re.compile(r"\s*\[(provisaOrg=[^\s\]]*)\]")
_RELATIONS = ("synonyms", "seeAlso")
_OUR_RELATION = f"Stated by {ENTRY_SOURCE}"
_NO_SUCH_RELATIONSHIP = "404-00-00C"
_ASSIGNMENTS_PER_CALL = 200


class AssignmentRefused(Refused):
    """The term itself is as wanted."""


class DataMapGlossaryApi(GlossaryApi):
    def glossary(self, name: str) -> Body | None:
        listed = self._paged("/glossary", ignoreTermsAndCategories=True)
        guid = next((g["guid"] for g in listed if name in (g["name"], g["qualifiedName"])), None)
        return self._read(f"/glossary/{guid}") if guid else None

    def create_glossary(self, glossary: Body) -> None:
        super().create_glossary(_as_sent(glossary))

    def replace_glossary(self, glossary: Body) -> None:
        super().replace_glossary(_as_sent(glossary))

    def terms(self, glossary: str) -> Iterator[Body]:
        return map(_as_read, super().terms(glossary))

    def create_term(self, term: Body) -> Body | None:
        created = super().create_term(_as_sent(term) | {"status": "Approved"})
        return created and _as_read(created)

    def replace_term(self, term: Body) -> None:
        super().replace_term(_as_sent(term))

    def assignments(self, term: Body) -> list[Body]:
        listed = self._paged(_assigned(term["guid"])) if term else ()
        return list(filter(is_live, listed))

    def is_our_assignment(self, assignment: Body) -> bool:
        """The list may leave out the `source`, which the relationship itself has."""
        attributes = (assignment.get("relationshipAttributes") or {}).get("attributes") or {}
        if "source" not in attributes:
            path = f"/relationship/guid/{assignment['relationshipGuid']}"
            read = self._api.call("GET", path, expect=dict, tolerate=[_NO_SUCH_RELATIONSHIP])
            if read is None:  # it has just gone with its entity, so nothing of a steward's is left
                return True
            attributes = (read.get("relationship") or {}).get("attributes") or {}
        return attributes.get("source") == ENTRY_SOURCE

    def assign(self, term: str, entities: Sequence[Body]) -> None:
        try:
            super().assign(term, entities)
        except Refused as error:
            raise AssignmentRefused(str(error), status=error.status) from None

    def unassign(self, term: str, assignments: Sequence[Body]) -> None:
        for group in chunks(assignments, _ASSIGNMENTS_PER_CALL):
            body = [{key: each[key] for key in ("guid", "relationshipGuid")} for each in group]
            try:
                self._api.call("DELETE", _assigned(term), json=body)
            except Refused:  # perhaps for one that has just gone with its entity
                held = {each["relationshipGuid"] for each in self.assignments({"guid": term})}
                left = [each for each in group if each["relationshipGuid"] in held]
                if len(left) == len(group):
                    raise
                self.unassign(term, left)

    def _read(self, path: str) -> Body | None:
        found = super()._read(path)
        return found and _as_read(found)


def _assigned(term: str) -> str:
    return f"/glossary/terms/{term}/assignedEntities"


def _as_read(held: Body) -> Body:
    usage = held.get("usage") or ""
    marks = dict(parse_qsl(found[1])) if (found := _MARKS.search(usage)) else {}
    read = held | {"usage": _MARKS.sub("", usage), "additionalAttributes": marks}
    for link in filter(held.get, _RELATIONS):
        read[link] = [
            each | {"source": ENTRY_SOURCE} if each.get("description") == _OUR_RELATION else each
            for each in held[link]
        ]
    return read


def _as_sent(wanted: Body) -> Body:
    sent = dict(wanted)
    marks = urlencode(sorted(sent.pop("additionalAttributes").items()))
    sent["usage"] = f"{sent.get('usage') or ''}\n[{marks}]".lstrip()
    for link in filter(wanted.get, _RELATIONS):
        sent[link] = [
            {"termGuid": each["termGuid"], "description": _OUR_RELATION}
            if each.get("source") == ENTRY_SOURCE
            else each
            for each in wanted[link]
        ]
    return sent
