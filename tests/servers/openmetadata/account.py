"""One person's or bot's use of OpenMetadata's REST API."""

import json
import re
from urllib.parse import quote

from tests.servers.view import observer


class Account:
    """Someone who works in the catalog with a token of their own."""

    def __init__(self, endpoint, token, **options):
        base = re.sub(r"(/api(/v1)?)?/*$", "/api/v1/", endpoint, count=1)
        self.http = observer(base, headers={"Authorization": f"Bearer {token}"}, **options)

    def call(self, method, path, **options):
        response = self.http.request(method, path, **options)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    def get(self, route, fqn, fields=""):
        query = {"fields": fields, "include": "all"}
        return self.call("GET", f"{route}/name/{quote(fqn, safe='')}", params=query)

    def listed(self, route, **query):
        page = self.call("GET", route, params={"limit": 1000, **query})
        after = page["paging"].get("after")
        return page["data"] + (self.listed(route, **query | {"after": after}) if after else [])

    def put(self, route, **request):
        return self.call("PUT", route, json=request)

    def patch(self, route, entity, path, value=None, op="add"):
        patch = [{"op": op, "path": path, **({} if op == "remove" else {"value": value})}]
        headers = {"Content-Type": "application/json-patch+json"}
        content = json.dumps(patch)
        return self.call("PATCH", f"{route}/{entity['id']}", content=content, headers=headers)

    def label(self, table, path, fqn, source="Classification"):
        label = {"tagFQN": fqn, "source": source, "labelType": "Manual", "state": "Confirmed"}
        self.patch("tables", table, f"{path}/tags/-", label)

    def new_tag(self, name):
        """`PII.Sensitive` is the tag `Sensitive` of the classification `PII`."""
        group, _, name = name.rpartition(".")
        group = self.put("classifications", name=group or "Stewardship", description="Theirs.")
        tag = self.put("tags", name=name, classification=group["name"], description=name)
        return tag["fullyQualifiedName"]

    def results(self, case):
        route = (
            f"dataQuality/testCases/testCaseResults/{quote(case['fullyQualifiedName'], safe='')}"
        )
        return self.call("GET", route, params={"startTs": 0, "endTs": 2**42})["data"]

    def new_schema(self, service, database, schema):
        service = self.put("services/databaseServices", name=service, serviceType="CustomDatabase")
        database = self.put("databases", name=database, service=service["fullyQualifiedName"])
        schema = self.put("databaseSchemas", name=schema, database=database["fullyQualifiedName"])
        return schema["fullyQualifiedName"]

    def upstream(self, table):
        query = {"upstreamDepth": 1, "downstreamDepth": 0}
        graph = self.call("GET", f"lineage/table/{table['id']}", params=query)
        return [edge.get("lineageDetails", {}) for edge in graph.get("upstreamEdges", ())]
