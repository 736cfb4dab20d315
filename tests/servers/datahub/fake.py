"""DataHub's metadata service. Its state is `{urn: {aspect: (value, version)}}`."""

import json
from urllib.parse import quote_plus

from tests.servers.datahub import index, schemas
from tests.servers.datahub.patches import patched
from tests.servers.fake import FakeServer, Refusal, Response, route
from tests.servers.faults import REFUSED
from tests.servers.harness import settings_for

ACCOUNT = "urn:li:corpuser:provisa-publisher"
_CONTENT_TYPES = {"UPSERT": "application/json", "PATCH": "application/json-patch+json"}
_ENTITIES = (
    "dataset",
    "tag",
    "domain",
    "dataProduct",
    "glossaryNode",
    "glossaryTerm",
    "assertion",
    "schemaField",
    "corpuser",
)
_RUNS = "assertionRunEvent"
"""A timeseries aspect, which is held as its events by their time."""


class FakeDataHub(FakeServer):
    release = "v1.6.0"
    indexed = None
    """A saved state for searches to answer from, as an index that lags would."""

    def empty_state(self):
        return {}

    def settings(self):
        return settings_for("datahub", endpoint=self.url, api_key=self.secret)

    def error(self, status, message):
        return Response(status, {"status": status, "message": message, "stackTrace": "at ..."})

    def is_write(self, request):
        return request.path in ("/aspects", "/entities")

    def is_authorized(self, request):
        return request.path == "/config" or super().is_authorized(request)

    def refuse(self, request):
        return self.error(422, REFUSED)

    @route("GET", "/config")
    def config(self, request):
        return {"noCode": "true", "versions": {"acryldata/datahub": {"version": self.release}}}

    @route("POST", "/api/graphql")
    def graphql(self, request):
        body = request.json()
        if "scrollAcrossEntities" in body["query"]:
            return {"data": {"scrollAcrossEntities": self._scroll(body["variables"]["input"])}}
        if "corpUser" in body["query"]:
            return {"data": {"me": {"corpUser": {"urn": ACCOUNT}}}}
        return {"errors": [{"message": "Validation error", "extensions": {"code": 400}}]}

    def _scroll(self, asked):
        entities = self.state if self.indexed is None else self.indexed
        after = [urn for urn in index.hits(entities, asked) if urn > asked.get("scrollId", "")]
        page = after[: asked.get("count", 10)]
        return {
            "nextScrollId": page[-1] if len(after) > len(page) else None,
            "searchResults": [{"entity": {"urn": urn}} for urn in page],
        }

    @route("POST", "/openapi/v3/entity/{entity}/batchGet")
    def batch_get(self, request, entity):
        versioned = request.query.get("systemMetadata") == "true"
        rows = []
        for asked in request.json():
            urn = asked.pop("urn")
            self._check_target(entity, urn, asked)
            row = {
                name: {"value": value}
                | ({"systemMetadata": {"version": str(n)}} if versioned else {})
                for name, (value, n) in self.state.get(urn, {}).items()
                if name != _RUNS and (name in asked or not asked)
            }
            rows += [{"urn": urn, **row}] if row else []
        return rows

    @route("POST", "/aspects")
    def ingest(self, request):
        if request.query.get("action") == "getTimeseriesAspectValues":
            runs, _ = self.state.get(request.json()["urn"], {}).get(_RUNS, ({}, 0))
            values = [{"aspect": {"value": json.dumps(each)}} for each in runs.values()]
            return {"value": {"values": values}}
        body = self._action(request, "ingestProposalBatch")
        if body.get("async") != "false":
            raise Refusal(400, "this fake has no queue; a server might only queue the batch")
        staged = {}
        for proposal in body["proposals"]:
            urn, name = proposal["entityUrn"], proposal["aspectName"]
            if len(quote_plus(urn).replace("~", "%7E")) > 512 or urn != urn.strip() or "␟" in urn:
                continue  # as DataHub does, with a 200
            self._check_target(proposal["entityType"], urn, [name])
            held = staged.get((urn, name)) or self.state.get(urn, {}).get(name, (None, -1))
            staged[urn, name] = self._applied(proposal, *held)
        for (urn, name), stored in staged.items():
            self.state.setdefault(urn, {})[name] = stored
        return {"value": "success"}

    @route("POST", "/entities")
    def delete(self, request):
        urn = self._action(request, "delete")["urn"]
        return {"value": {"urn": urn, "rows": len(self.state.pop(urn, ()))}}

    def _action(self, request, action):
        if request.query.get("action") != action:
            raise Refusal(400, f"no action {request.query.get('action')}")
        if request.headers.get("X-RestLi-Protocol-Version") != "2.0.0":
            raise Refusal(400, "the Rest.li protocol version is missing")
        if len(request.body) > 16_000_000:
            raise Refusal(413, "the request is too large")
        return request.json()

    def _check_target(self, entity, urn, aspects):
        schemas.check_urn(urn, "entityUrn")
        if entity not in _ENTITIES or not urn.startswith(f"urn:li:{entity}:"):
            raise Refusal(400, f"{urn} is not of the type {entity}")
        if unknown := set(aspects).difference(schemas.aspects_of(entity)):
            raise Refusal(422, f"Unknown aspect {unknown.pop()} for entity {entity}")

    def _applied(self, proposal, held, version):
        name, change, aspect = proposal["aspectName"], proposal["changeType"], proposal["aspect"]
        if aspect["contentType"] != _CONTENT_TYPES.get(change) or not aspect["value"].isascii():
            raise Refusal(400, f"cannot read the {change} of {name}")
        expected = proposal.get("headers", {}).get("If-Version-Match", str(version))
        if expected != str(version):
            raise Refusal(422, f"Expected version {expected}, actual version {version}")
        value = json.loads(aspect["value"])
        value = patched(name, held, value) if change == "PATCH" else value
        schemas.check_aspect(name, value)
        if name == _RUNS:
            return (held or {}) | {value["timestampMillis"]: value}, 0
        fields = value.get("fields") or value.get("editableSchemaFieldInfo") or ()
        paths = [field["fieldPath"] for field in fields]
        if len(set(paths)) < len(paths) or "" in paths:
            raise Refusal(422, f"{name} has an empty or a repeated field path")
        return value, version if value == held else max(version, 0) + 1
