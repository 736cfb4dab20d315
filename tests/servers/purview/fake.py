"""A fake of Microsoft Purview. Its Data Map is the fake Atlas, where Purview's is the same."""

import threading
from dataclasses import replace

from tests.servers.atlas import model
from tests.servers.atlas.fake import API, FakeAtlas
from tests.servers.atlas.graph import Graph
from tests.servers.fake import OBSERVER, Refusal, Response, route
from tests.servers.harness import settings_for
from tests.servers.purview.entra import CLIENT, OWNER, TENANT, EntraRoutes
from tests.servers.purview.fields import check_fields
from tests.servers.purview.unified import CATALOG, VERSION, Holdings, UnifiedRoutes, require

DATA_MAP = "/datamap"
DATA_MAP_VERSION = "2023-09-01"
_SEARCH_PAGE = 10


class Estate(Graph):
    def __init__(self):
        super().__init__()
        self.unified = Holdings()
        self.collections = {}

    def related(self, entity, name):
        """A link's end has no qualified name, and the link's own attributes are read apart."""
        left_out = ("qualifiedName", "relationshipAttributes")
        ends = super().related(entity, name)
        return [{key: end[key] for key in end if key not in left_out} for end in ends]

    def classify(self, entity, sent):
        super().classify(entity, sent)
        del entity.classifications[sent["typeName"]]["propagate"]


class FakePurview(UnifiedRoutes, EntraRoutes, FakeAtlas):
    def __init__(self, **options):
        super().__init__(**options)
        self.is_curated = False
        """Asset curation is on, which makes the Data Map's glossary read-only."""
        self.catalog_answers = threading.Event()
        """While it is cleared, the Unified Catalog keeps each request waiting."""
        self.catalog_answers.set()

    def empty_state(self):
        return Estate()

    def settings(self):
        return settings_for(
            "purview",
            endpoint=self.url,
            auth_mode="entra",
            entra_tenant_id=TENANT,
            entra_client_id=CLIENT,
            entra_client_secret=self.secret,
            entra_authority=self.url,
            unified_catalog_endpoint=self.url,
            graph_endpoint=self.url,
            top_level={"members": [{"id": "sales-steward", "email": OWNER, "roles": ["steward"]}]},
        )

    def error(self, status, message):
        if message.startswith("ATLAS-"):
            return super().error(status, message)
        return Response(status, {"error": {"code": str(status), "message": message}})

    def is_write(self, request):
        return super().is_write(request) and not request.path.endswith(("/token", "/query"))

    def _answer(self, request):
        if request.path.startswith(CATALOG) and request.headers["User-Agent"] != OBSERVER:
            self.catalog_answers.wait(10)
        return super()._answer(request)

    def _call_route(self, request):
        path, version = request.path, request.query.get("api-version")
        require(not path.startswith(API), "no such route", 404)
        if path.startswith(CATALOG):
            require(version == VERSION, "unsupported api-version")
        if path.startswith(DATA_MAP) and request.body:
            check_fields(path, request.json())
        if path.startswith(DATA_MAP + API):
            require(version == DATA_MAP_VERSION, "unsupported api-version")
            is_term_write = "/glossary" in path and request.method != "GET"
            require(not (self.is_curated and is_term_write), "the glossary is read-only", 403)
            request = replace(request, path=path.removeprefix(DATA_MAP))
        return super()._call_route(request)

    @route("POST", API + "/search/basic")
    @route("PUT", API + "/glossary/terms/{guid}/assignedEntities")
    def not_in_purview(self, request, **_):
        raise Refusal(405, "not supported")

    @route("POST", API + "/entity/bulk")
    def upsert_into_collection(self, request):
        answer = self.upsert(request)
        if collection := request.query.get("collectionId"):
            for sent in (each["guid"] for each in request.json()["entities"]):
                self.state.collections[answer["guidAssignments"].get(sent, sent)] = collection
        return answer

    @route("POST", DATA_MAP + "/api/search/query")
    def query(self, request):
        query = request.json()
        require(query["limit"] <= 1_000, "the limit is 1000")
        of_type, holds = query["filter"]["and"]
        hits = [
            {"id": each.guid, "qualifiedName": each.name, "entityType": each.type}
            for each in self.state.entities.values()
            if each.active
            and each.type == of_type["entityType"]
            and holds["attributeValue"] in each.name
        ]
        start = int(query.get("continuationToken") or 0)
        end = start + (_SEARCH_PAGE if len(hits) < 200 else query["limit"])
        return {"value": hits[start:end], "continuationToken": str(end) if hits[end:] else None}

    @route("GET", API + "/glossary/terms/{guid}/assignedEntities")
    def assigned_page(self, request, guid):
        start, limit = int(request.query.get("offset", 0)), int(request.query.get("limit", 1_000))
        return self.assigned(request, guid)[start : start + limit]

    @route("DELETE", API + "/glossary/terms/{guid}/assignedEntities")
    def delete_assignments(self, request, guid):
        return self.unassign(request, guid)

    @route("GET", API + "/relationship/guid/{guid}")
    def relationship(self, request, guid):
        for term in (each for each in self.state.entities.values() if each.type == model.TERM):
            for link in term.ends("assignedEntities").values():
                if link.guid == guid:
                    return {"relationship": {"guid": guid, "attributes": link.attributes}}
        raise model.AtlasError("404-00-00C", f"Given relationship guid {guid} is not found")

    def _relate(self, term, related):
        """A relation has a `description`, and no `source`."""
        for name, back in model.TERM_LINKS.items():
            for other, header in related[name]:
                self.state.link(term, name, other, back, {"description": header.get("description")})
        super()._relate(term, related)
