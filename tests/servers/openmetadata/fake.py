"""A fake OpenMetadata 2.0, from the vendor's documentation, JSON schemas and service code."""

from tests.servers.fake import FakeServer, Refusal, Response, route
from tests.servers.faults import REFUSED
from tests.servers.harness import settings_for
from tests.servers.openmetadata import rules, upserts
from tests.servers.openmetadata.rules import KINDS, all_columns, require
from tests.servers.openmetadata.state import Catalog, copied

API = "/api/v1"
BOT, PERSON, CRAWLER, STEWARD = "provisa-bot", "platform-admin", "ingestion-bot", "sales-curator"

_KIND_AT = {kind.route.rpartition("/")[2]: name for name, kind in KINDS.items()}
_FILTERS = ("service", "database", "databaseSchema", "parent", "glossary", "entity")
_LINEAGE_DETAILS = "sqlQuery columnsLineage pipeline description source createdBy"
_READ_ONLY = "id fullyQualifiedName version updatedBy deleted glossary"


def collection(method, tail=""):
    """A route that every collection has."""

    def register(handler):
        route(method, f"{API}/services/{{at}}{tail}")(handler)
        route(method, f"{API}/dataQuality/{{at}}{tail}")(handler)
        return route(method, f"{API}/{{at}}{tail}")(handler)

    return register


class FakeOpenMetadata(FakeServer):
    account = BOT
    """Whose token `settings` holds."""

    def empty_state(self):
        catalog = Catalog()
        for name in (BOT, PERSON, CRAWLER, STEWARD):
            user = {"name": name, "email": f"{name}@example.com", "isBot": name.endswith("bot")}
            upserts.put(catalog, "user", user, name)
        return catalog

    def token(self, account):
        return f"{self.secret}.{account}"

    def settings(self):
        token = self.token(self.account)
        return settings_for("openmetadata", endpoint=self.url, auth_mode="bearer", token=token)

    def is_authorized(self, request):
        signed = request.headers.get("Authorization", "").startswith(f"Bearer {self.secret}.")
        return request.path == f"{API}/system/version" or signed

    def refuse(self, request):
        return None if request.path.endswith("/bulk") else super().refuse(request)

    def versions(self):
        return {x["fullyQualifiedName"]: x["version"] for x in self.state.entities.values()}

    @route("GET", f"{API}/system/version")
    def version(self, request):
        return {"version": "2.0.7"}

    @route("GET", f"{API}/users/loggedInUser")
    def logged_in_user(self, request):
        return self.state.shown(self.state.live("user", _account(request)), [])

    @route("GET", f"{API}/metadata/types/name/{{name}}")
    def entity_type(self, request, name):
        require(name == "string" or name in self.state.properties, f"type {name} not found", 404)
        asked = request.query.get("fields") == "customProperties"
        properties = {"customProperties": [*self.state.properties.get(name, {}).values()]}
        return {"id": f"type-{name}", "name": name, **(properties if asked else {})}

    @route("PUT", f"{API}/metadata/types/type-{{name}}")
    def add_property(self, request, name):
        definition = request.json()
        rules.check_keys(definition, "name description propertyType", "")
        require(definition["propertyType"] == {"id": "type-string", "type": "type"}, "Bad type")
        self.state.properties[name][definition["name"]] = definition
        return {"id": f"type-{name}", "name": name}

    @route("PUT", f"{API}/tables/bulk")
    def put_tables(self, request):
        done, failed = [], []
        for table in request.json():
            try:
                require(not self.faults.refuses(str(table)), REFUSED)
                entity, _ = upserts.put(self.state, "table", table, _account(request))
                done.append({"request": entity["fullyQualifiedName"], "status": 200})
            except Refusal as refusal:
                failed.append({"request": table, "message": str(refusal), "status": 400})
        status = "success" if not failed else "partialSuccess" if done else "failure"
        counts = {"numberOfRowsPassed": len(done), "numberOfRowsFailed": len(failed)}
        return {"status": status, **counts, "successRequest": done, "failedRequest": failed}

    @route("PUT", f"{API}/dataContracts/odcs")
    def import_contract(self, request):
        query = request.query
        table = self.state.live(query["entityType"], entity_id=query["entityId"])
        mode, account = query.get("mode", "merge"), _account(request)
        return self._upserted(
            *upserts.import_contract(self.state, table, request.json(), mode, account)
        )

    @route("GET", f"{API}/dataContracts/{{entity_id}}/odcs")
    def export_contract(self, request, entity_id):
        contract = self.state.live("dataContract", entity_id=entity_id)
        return upserts.exported_contract(contract, self.state.entities[contract["holder"]])

    @route("PUT", f"{API}/lineage")
    def put_edge(self, request):
        edge = request.json()["edge"]
        rules.check_keys(edge, "fromEntity toEntity", "description lineageDetails")
        ends = [edge[end] for end in ("fromEntity", "toEntity")]
        tables = [self.state.live(end["type"], entity_id=end["id"]) for end in ends]
        details = {"source": "Manual", **edge.get("lineageDetails", {})}
        rules.check_keys(details, "", _LINEAGE_DETAILS)
        sources, targets = ({c["fullyQualifiedName"] for c in all_columns(t)} for t in tables)
        details["columnsLineage"] = [  # an unknown column is dropped without a word
            entry | {"fromColumns": known}
            for entry in details.get("columnsLineage", ())
            if (known := [each for each in entry["fromColumns"] if each in sources])
            and entry["toColumn"] in targets
        ]
        details["createdBy"] = _account(request)
        self.state.edges[ends[0]["id"], ends[1]["id"]] = details
        return Response(200)

    @route("GET", f"{API}/lineage/table/{{entity_id}}")
    def upstream(self, request, entity_id):
        self.state.live("table", entity_id=entity_id)
        edges = [
            {"fromEntity": source, "toEntity": target, "lineageDetails": details}
            for (source, target), details in self.state.edges.items()
            if target == entity_id
        ]
        return {"entity": self.state.reference(entity_id), "upstreamEdges": edges}

    @route("DELETE", f"{API}/lineage/table/{{source}}/table/{{target}}")
    def delete_edge(self, request, source, target):
        require(self.state.edges.pop((source, target), None), "Lineage edge not found", 404)
        return Response(200)

    @route("POST", f"{API}/dataQuality/testCases/testCaseResults/{{fqn}}")
    def add_result(self, request, fqn):
        upserts.add_result(self.state, self.state.live("testCase", fqn), request.json())
        return Response(201, request.json())

    @route("GET", f"{API}/dataQuality/testCases/testCaseResults/{{fqn}}")
    def list_results(self, request, fqn):
        held = self.state.results.get(self.state.live("testCase", fqn)["id"], {})
        return {"data": [held[at] for at in sorted(held, reverse=True)], "paging": {}}

    @collection("GET")
    def list_entities(self, request, at):
        query, kind = request.query, _kind(at)
        for key in query:
            require(key in (*_FILTERS, "fields", "limit", "after", "include"), f"Unknown {key}")
        within = next((query[key] for key in _FILTERS if key in query), "")
        within = self.state.entities.get(within, {}).get("fullyQualifiedName", within)
        found = [
            each
            for each in self.state.of(kind)
            if each["fullyQualifiedName"].startswith(f"{within}." if within else "")
            and (query.get("include") == "all" or not each["deleted"])
        ]
        found.sort(key=lambda each: each["id"])
        rest = [each for each in found if each["id"] > query.get("after", "")]
        page = rest[: int(query.get("limit", 10))]
        after = {"after": page[-1]["id"]} if len(rest) > len(page) else {}
        data = [self.state.shown(each, _fields(request)) for each in page]
        return {"data": data, "paging": {"total": len(found), **after}}

    @collection("GET", "/name/{fqn}")
    @collection("GET", "/{entity_id}")
    def read(self, request, at, fqn=None, entity_id=None):
        include = request.query.get("include")
        entity = self.state.live(_kind(at), fqn, entity_id=entity_id, include=include)
        return self.state.shown(entity, _fields(request))

    @collection("PUT")
    def put(self, request, at):
        return self._upserted(
            *upserts.put(self.state, _kind(at), request.json(), _account(request))
        )

    @collection("PUT", "/restore")
    def restore_entity(self, request, at):
        entity = self.state.live(_kind(at), entity_id=request.json()["id"], include="all")
        require(entity["deleted"], "The entity is not deleted")
        self.state.restore(entity)
        return self._whole(entity)

    @collection("PATCH", "/{entity_id}")
    def patch(self, request, at, entity_id):
        content_type = request.headers.get("Content-Type")
        require(content_type == "application/json-patch+json", "Unsupported Media Type", 415)
        kind = _kind(at)
        live, spec = self.state.live(kind, entity_id=entity_id), KINDS[kind]
        current = f'W/"{live["version"]}"'
        require(request.headers.get("If-Match", current) == current, "It has changed", 412)
        entity = rules.patched(self._whole(live), copied(request.json()))
        known = f"displayName description {spec.required} {spec.optional} {spec.on_request}"
        rules.check_keys(entity, "name", f"{known} {_READ_ONLY}")
        holder = live["holder"]
        if kind == "glossaryTerm":
            holder = entity.pop("parent", entity["glossary"])["id"]
            beneath = f"{self.state.entities[holder]['fullyQualifiedName']}."
            require(not beneath.startswith(f"{live['fullyQualifiedName']}."), "Invalid move")
        entity.pop("entity", None)
        saved = self.state.save(entity | {"type": kind, "holder": holder}, _account(request))
        return self._whole(saved)

    @collection("DELETE", "/{entity_id}")
    def delete(self, request, at, entity_id):
        hard, recursive = (request.query.get(key) == "true" for key in ("hardDelete", "recursive"))
        entity = self.state.live(_kind(at), entity_id=entity_id, include="all" if hard else None)
        shown = self._whole(entity)
        self.state.delete(entity, hard=hard, recursive=recursive)
        return shown

    def _upserted(self, entity, is_new):
        return Response(201 if is_new else 200, self._whole(entity))

    def _whole(self, entity):
        fields = [x for x in KINDS[entity["type"]].on_request.split() if x != "usageCount"]
        return self.state.shown(entity, [*fields, "columns"])


class FakeWithPersonalToken(FakeOpenMetadata):
    account = PERSON


def _kind(at):
    require(at in _KIND_AT, "Not Found", 404)
    return _KIND_AT[at]


def _fields(request):
    return list(filter(None, request.query.get("fields", "").split(",")))


def _account(request):
    return request.headers["Authorization"].rpartition(".")[2]
