"""A fake of Apache Atlas 2.5: its routes for types, entities, search and the glossary."""

import re
from urllib.parse import parse_qs

from tests.servers.atlas import model
from tests.servers.atlas.graph import Graph
from tests.servers.atlas.model import GLOSSARY, TERM, AtlasError
from tests.servers.fake import FakeServer, Refusal, Response, route
from tests.servers.harness import settings_for

API = "/api/atlas/v2"
_LONGEST_REQUEST_HEAD = 16_192
_TYPE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_ .]*")
_DONE = Response(204)


def _page(things, paging):
    offset, limit = int(paging.get("offset", 0)), int(paging.get("limit", -1))
    return things[offset:] if limit < 0 else things[offset : offset + limit]


def _guids(request):
    return parse_qs(request.query_string).get("guid", [])


def _checked_name(sent):
    if re.search(r"[@.<>]", sent["name"]):
        raise AtlasError("400-00-083", "name cannot contain following special chars: @ . < >")
    return sent["name"]


class FakeAtlas(FakeServer):
    index_lags = False
    """Basic search finds nothing, as on a real server just after the writes."""

    def empty_state(self):
        return Graph()

    def settings(self):
        return settings_for("atlas", endpoint=self.url, username="publisher", token=self.secret)

    def error(self, status, message):
        if status == 401:
            return Response(status, message.encode(), {"Content-Type": "text/plain"})
        code, _, rest = message.partition(" ")
        if not code.startswith("ATLAS-"):
            code, rest = f"ATLAS-{status}-00-000", message
        return Response(status, {"errorCode": code, "errorMessage": rest})

    def is_write(self, request):
        return super().is_write(request) and "/search/" not in request.path

    def is_authorized(self, request):
        is_basic = request.headers.get("Authorization", "").startswith("Basic ")
        return is_basic and super().is_authorized(request)

    # Types

    @route("GET", API + "/types/{category}def/name/{name}")
    def type_definition(self, request, category, name):
        entity_types = {each: {"name": each} for each in model.ATTRIBUTES}
        known = entity_types if category == "entity" else self.state.classification_types
        if name not in known:
            raise AtlasError("404-00-001", f"Given typename {name} was invalid")
        return known[name]

    @route("POST", API + "/types/typedefs")
    def define_types(self, request):
        sent = {each["name"]: each for each in request.json()["classificationDefs"]}
        for name in sent:
            if not _TYPE_NAME.fullmatch(name):
                raise AtlasError("400-00-019", f"{name}: invalid name")
            if name in self.state.classification_types:
                raise AtlasError("409-00-001", f"Given type {name} already exists")
        self.state.classification_types |= {n: {"attributeDefs": []} | d for n, d in sent.items()}
        return request.json()

    # Entities

    @route("POST", API + "/entity/bulk")
    def upsert(self, request):
        return {"guidAssignments": self.state.upsert(request.json()["entities"])}

    @route("GET", API + "/entity/bulk/uniqueAttribute/type/{type_name}")
    def by_names(self, request, type_name):
        names = (value for key, value in request.query.items() if key.endswith(":qualifiedName"))
        return self._shown(request, [self.state.named.get((type_name, name)) for name in names])

    @route("GET", API + "/entity/bulk")
    def by_guids(self, request):
        return self._shown(request, [self.state.get(guid) for guid in _guids(request)])

    @route("DELETE", API + "/entity/bulk")
    def delete(self, request):
        for entity in filter(None, map(self.state.entities.get, _guids(request))):
            self.state.delete(entity)
        return {}

    def _shown(self, request, entities):
        if len(request.query_string) > _LONGEST_REQUEST_HEAD:
            raise Refusal(414, "URI Too Long")
        referred, brief = {}, request.query.get("minExtInfo") == "true"
        shown = [self.state.shown(e, referred, brief_contents=brief) for e in entities if e]
        return {"entities": shown, "referredEntities": referred} if shown else {}

    @route("POST", API + "/entity/guid/{guid}/classifications")
    @route("PUT", API + "/entity/guid/{guid}/classifications")
    def classify(self, request, guid):
        entity = self.state.get(guid)
        for each in request.json():
            is_held = each["typeName"] in entity.classifications
            if is_held and request.method == "POST":
                raise AtlasError("400-00-01A", f"{guid} already has {each['typeName']}")
            if not is_held and request.method == "PUT":
                raise AtlasError("400-00-06D", f"{each['typeName']} is not associated")
            self.state.classify(entity, each)
        return _DONE

    @route("DELETE", API + "/entity/guid/{guid}/classification/{name}")
    def declassify(self, request, guid, name):
        held = self.state.get(guid).classifications
        if name not in held:
            raise AtlasError("400-00-06D" if held else "404-00-003", f"{name} is not associated")
        del held[name]
        return _DONE

    @route("PUT", API + "/entity/guid/{guid}/labels")
    def add_labels(self, request, guid):
        entity = self.state.get(guid)
        entity.labels = sorted({*entity.labels, *request.json()})
        return Response(204)

    @route("POST", API + "/search/basic")
    def search(self, request):
        query = request.json()
        starts = query["entityFilters"]
        assert (starts["attributeName"], starts["operator"]) == ("qualifiedName", "startsWith")
        hits = [
            entity
            for entity in self.state.entities.values()
            if entity.type == query["typeName"]
            and not self.index_lags
            and entity.name.startswith(starts["attributeValue"])
            and (entity.active or not query.get("excludeDeletedEntities"))
        ]
        page = [self.state.header(each) for each in _page(hits, {"limit": 100} | query)]
        return {"queryType": "BASIC", "approximateCount": len(hits)} | (
            {"entities": page} if page else {}
        )

    @route("GET", API + "/search/dsl")
    def of_type(self, request):
        """It does not lag, and it lists deleted entities too."""
        hits = [e for e in self.state.entities.values() if e.type == request.query["typeName"]]
        page = [self.state.header(each) for each in _page(hits, request.query)]
        return {"queryType": "DSL", "approximateCount": -1} | ({"entities": page} if page else {})

    # The glossary

    @route("GET", API + "/glossary")
    def glossaries(self, request):
        held = [entity for entity in self.state.entities.values() if entity.type == GLOSSARY]
        return [self.glossary(request, each.guid) for each in _page(held, request.query)]

    @route("POST", API + "/glossary")
    def create_glossary(self, request):
        name = _checked_name(request.json())
        if (GLOSSARY, name) in self.state.named:
            raise AtlasError("409-00-007", f"Glossary with qualifiedName {name} already exists")
        created = self.state.create(GLOSSARY, request.json() | {"qualifiedName": name})
        return self.glossary(request, created.guid)

    @route("GET", API + "/glossary/{guid}")
    def glossary(self, request, guid):
        glossary = self.state.get(guid, GLOSSARY)
        return glossary.attributes | {"guid": guid, "terms": self._headers(glossary, "terms")}

    @route("PUT", API + "/glossary/{guid}")
    def replace_glossary(self, request, guid):
        self._replace_text(self.state.get(guid, GLOSSARY), request.json())
        return self.glossary(request, guid)

    @route("DELETE", API + "/glossary/{guid}")
    def delete_glossary(self, request, guid):
        glossary = self.state.get(guid, GLOSSARY)
        for term in glossary.ends("terms"):
            self.delete_term(request, term)
        self.state.delete(glossary)
        return _DONE

    @route("GET", API + "/glossary/{guid}/terms")
    def terms(self, request, guid):
        held = list(self.state.get(guid, GLOSSARY).ends("terms"))
        return [self.term(request, each) for each in _page(held, request.query)]

    @route("POST", API + "/glossary/term")
    def create_term(self, request):
        sent = request.json()
        glossary = self.state.get(sent["anchor"]["glossaryGuid"], GLOSSARY)
        name = f"{_checked_name(sent)}@{glossary.name}"
        if (TERM, name) in self.state.named:
            raise AtlasError("409-00-009", f"Glossary term {name} already exists")
        related = self._related_terms(sent)
        term = self.state.create(TERM, sent | {"qualifiedName": name})
        self.state.link(term, "anchor", glossary, "terms")
        self._relate(term, related)
        return self.term(request, term.guid)

    @route("GET", API + "/glossary/term/{guid}")
    def term(self, request, guid):
        term = self.state.get(guid, TERM)
        lists = {name: self._headers(term, name) for name in model.TERM_LINKS}
        lists["assignedEntities"] = self.assigned(request, guid)
        (glossary,) = term.ends("anchor")
        shown = term.attributes | lists | {"guid": guid, "anchor": {"glossaryGuid": glossary}}
        return {key: value for key, value in shown.items() if value}

    @route("PUT", API + "/glossary/term/{guid}")
    def replace_term(self, request, guid):
        term, related = self.state.get(guid, TERM), self._related_terms(request.json())
        self._replace_text(term, request.json())
        self._relate(term, related)
        return self.term(request, guid)

    @route("DELETE", API + "/glossary/term/{guid}")
    def delete_term(self, request, guid):
        if self.assigned(request, guid):
            raise AtlasError("400-00-084", "Term cannot be deleted as it has been assigned")
        self.state.delete(self.state.get(guid, TERM))
        return _DONE

    @route("GET", API + "/glossary/terms/{guid}/assignedEntities")
    def assigned(self, request, guid):
        related = self.state.related(self.state.get(guid, TERM), "assignedEntities")
        return [each for each in related if each["relationshipStatus"] == "ACTIVE"]

    @route("POST", API + "/glossary/terms/{guid}/assignedEntities")
    def assign(self, request, guid):
        term = self.state.get(guid, TERM)
        for entity, sent in [(self.state.get(each["guid"]), each) for each in request.json()]:
            attributes = sent.get("relationshipAttributes", {}).get("attributes")
            self.state.link(term, "assignedEntities", entity, "meanings", attributes)
        return _DONE

    @route("PUT", API + "/glossary/terms/{guid}/assignedEntities")
    def unassign(self, request, guid):
        held = self.state.get(guid, TERM).ends("assignedEntities")
        for each in request.json():
            if each["guid"] not in held or held[each["guid"]].guid != each.get("relationshipGuid"):
                raise AtlasError("400-00-080", f"{each['guid']} has no such assignment")
        for each in request.json():
            del self.state.get(guid).links["assignedEntities"][each["guid"]]
            del self.state.get(each["guid"]).links["meanings"][guid]
        return _DONE

    def _replace_text(self, entity, sent):
        _checked_name(sent)
        replaced = dict.fromkeys(entity.attributes) | sent
        self.state.update(entity, replaced | {"qualifiedName": entity.name})

    def _headers(self, entity, name):
        return [
            {"termGuid": guid, "displayText": self.state.get(guid).attributes["name"]}
            | link.attributes
            for guid, link in entity.ends(name).items()
        ]

    def _related_terms(self, sent):
        return {
            name: [(self.state.get(each["termGuid"], TERM), each) for each in sent.get(name, ())]
            for name in model.TERM_LINKS
        }

    def _relate(self, term, related):
        """Every relation is replaced, also those that the other term stated."""
        for name, back in model.TERM_LINKS.items():
            for other, header in related[name]:
                self.state.link(term, name, other, back, {"source": header.get("source")})
            self.state.relink(term, name, [other for other, _ in related[name]], back)
