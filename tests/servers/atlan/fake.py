"""A stateful Atlan tenant. It is built from Atlan's documents and SDK, not from a live one."""

import json
import re
import time
import uuid
from bisect import bisect
from operator import itemgetter
from urllib.parse import parse_qs

from tests.servers.atlan.graph import Graph, refusal
from tests.servers.atlan.vendor_model import check_entity
from tests.servers.fake import OBSERVER, FakeServer, Refusal, Response, route
from tests.servers.harness import settings_for

META = "/api/meta"
CLIENT_ID = "oauth-client-provisa"
ADMIN_ROLE = "0c3e5a52-6a4b-4d0e-9d55-0f0f6f1a7b01"
_TOKEN_PATH = "/api/service/oauth-clients/token"


class FakeAtlan(FakeServer):
    policy_lag_reads = 1
    """How many reads of a new connection are refused."""
    token_uses = 1_000_000
    """After how many requests an OAuth token has expired."""
    rate = None
    """Requests allowed, and in how many seconds. One more is blocked for as long again."""
    types_locked = 0
    forbidden_types = ()
    dropped_attributes = ()
    """Those that this tenant's model is too old to know."""
    index = None
    """A saved state that searches see in place of the present one."""

    def __init__(self, **options):
        super().__init__(**options)
        self.users = {"sales-steward@example.com": "sales-steward", "ana@example.com": "ana"}
        self.tokens = {}
        self.lagging = {}
        self._searches = {}
        self._arrivals = []
        self._blocked_until = 0

    def empty_state(self):
        return Graph()

    def settings(self):
        return settings_for(
            "atlan", endpoint=self.url, api_key=self.secret, requests_per_minute=6_000_000
        )

    def error(self, status, message):
        coded = re.match(r"(ATLAS-\S+) (.*)", message, re.S)
        if not coded:
            return super().error(status, message)
        return Response(status, {"errorCode": coded[1], "errorMessage": coded[2]})

    def is_write(self, request):
        return super().is_write(request) and not request.path.endswith(("indexsearch", "/token"))

    def is_authorized(self, request):
        self._throttle(request)
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token in self.tokens:
            self.tokens[token] += 1
            return self.tokens[token] <= self.token_uses
        return token == self.secret or request.path == _TOKEN_PATH

    def _throttle(self, request):
        if self.rate is None or request.headers.get("User-Agent") == OBSERVER:
            return
        (allowed, seconds), now = self.rate, time.monotonic()
        self._arrivals = [each for each in self._arrivals if each > now - seconds] + [now]
        if len(self._arrivals) > allowed:
            self._blocked_until = now + seconds
        if now < self._blocked_until:
            raise Refusal(429, "API rate limit exceeded")

    @route("POST", _TOKEN_PATH)
    def token(self, request):
        if request.json() != {"clientId": CLIENT_ID, "clientSecret": self.secret}:
            raise Refusal(401, "invalid client credentials")
        self.tokens[token := uuid.uuid4().hex] = 0
        return {"accessToken": token, "expiresIn": 600}

    @route("GET", "/api/service/roles")
    def roles(self, request):
        return {"records": [{"id": ADMIN_ROLE, "name": "$admin"}]}

    @route("GET", "/api/service/users")
    def list_users(self, request):
        if "users" in self.forbidden_types:
            raise Refusal(403, "not allowed to list users")
        ((field, asked),) = json.loads(request.query["filter"]).items()
        users = ({"email": address, "username": name} for address, name in self.users.items())
        found = [user for user in users if user[field] in asked["$in"]]
        return {"records": found or None}

    @route("GET", f"{META}/types/typedefs/")
    def tags(self, request):
        return {"classificationDefs": list(self.state.tags.values())}

    @route("POST", f"{META}/types/typedefs/")
    def define_tag(self, request):
        if self.types_locked:
            self.types_locked -= 1
            raise refusal("423-00-001", "another type update is in progress")
        (definition,) = request.json()["classificationDefs"]
        if any(
            each["displayName"] == definition["displayName"] for each in self.state.tags.values()
        ):
            raise refusal("409-00-012", "a type of this display name already exists")
        definition["name"] = uuid.uuid4().hex[:22]
        self.state.tags[definition["name"]] = definition
        return {"classificationDefs": [definition]}

    @route("POST", f"{META}/entity/bulk")
    def bulk(self, request):
        entities = request.json()["entities"]
        assert len(entities) <= 50, "Atlan asks for at most 50 entities a call"
        assert request.query == {"appendTags": "true"}, "any other flag wipes or ignores tags"
        for entity in entities:
            check_entity(entity)
            if entity["typeName"] in self.forbidden_types:
                raise refusal("403-00-001", "not authorized to perform create entity")
            for name in self.dropped_attributes:
                entity["attributes"].pop(name, None)
        assigned = {k: v for k, v in self.state.save(entities).items() if k.startswith("-")}
        if entities[0]["typeName"] == "Connection":
            self.lagging |= dict.fromkeys(assigned.values(), self.policy_lag_reads)
        return {"guidAssignments": assigned} if assigned else {}

    @route("GET", f"{META}/entity/bulk")
    def by_guid(self, request):
        guids = self._guids(request)
        for guid in (each for each in guids if self.lagging.get(each)):
            self.lagging[guid] -= 1
            raise refusal("403-00-001", "not authorized to perform read entity")
        return {"entities": [self.state.shown(guid) for guid in sorted(guids)]}

    @route("GET", f"{META}/entity/bulk/uniqueAttribute/type/{{type_name}}")
    def by_name(self, request, type_name):
        if len(request.query_string) > 8_000:
            raise Refusal(414, "URI too long")
        names = (v for k, v in request.query.items() if re.fullmatch(r"attr_\d+:qualifiedName", k))
        guids = filter(None, (self.state.by_name.get((type_name, name)) for name in names))
        found = [self.state.shown(guid) for guid in sorted(guids)]
        return {"entities": found} if found else {}

    @route("DELETE", f"{META}/entity/bulk")
    def archive(self, request):
        assert request.query["deleteType"] == "SOFT"
        for guid in self._guids(request):
            live = self.state.entities[guid]
            live["status"] = "DELETED"
            if live["typeName"] == "DataProduct":
                live["attributes"]["daapStatus"] = "Archived"
        return {}

    @route("POST", f"{META}/search/indexsearch")
    def search(self, request):
        graph, body = self.index or self.state, request.json()
        dsl = body["dsl"]
        if dsl["size"] > 300 or dsl["from"] + dsl["size"] > 100_000:
            raise refusal("400-00-029", "the result window is too large")
        hits = self._hits(graph, dsl["query"]["bool"]["filter"])
        asked = {"qualifiedName", "name", *body.get("attributes", ())}
        page = [
            {key: each[key] for key in ("guid", "typeName", "status")}
            | {"attributes": {k: v for k, v in each["attributes"].items() if k in asked}}
            for each in hits[dsl["from"] : dsl["from"] + dsl["size"]]
        ]
        return {"approximateCount": len(hits)} | ({"entities": page} if page else {})

    def _hits(self, graph, filters):
        """By guid. A later page is cut from what the first found, so that paging stays linear."""
        *first, last = filters
        if "range" in last:
            found, after = self._searches[repr(first)], last["range"]["__guid"]["gt"]
            return found[bisect(found, after, key=itemgetter("guid")) :]
        hits = graph.entities.values()
        for condition in filters:
            ((operator, operand),) = condition.items()
            ((field, value),) = operand.items()
            if (operator, field) == ("term", "__typeName.keyword"):
                hits = [each for each in hits if each["typeName"] == value]
            else:
                hits = [e for e in hits if _MATCHES[operator](graph.indexed(e, field), value)]
        self._searches[repr(filters)] = sorted(hits, key=itemgetter("guid"))
        return self._searches[repr(filters)]

    def _guids(self, request):
        guids = parse_qs(request.query_string)["guid"]
        if unknown := [each for each in guids if each not in self.state.entities]:
            raise refusal("404-00-005", f"Given instance guid {min(unknown)} is invalid/not found")
        return guids


_MATCHES = {
    "term": lambda held, value: held == value,
    "terms": lambda held, values: held in values,
    "prefix": lambda held, value: (held or "").startswith(value),
}
