"""Checks requests against Google's discovery documents, which google-api-python-client ships."""

import json
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import parse_qsl

from tests.servers.fake import Refusal

_TYPES = {"string": str, "boolean": bool, "integer": int, "number": int | float, "array": list}


@cache
def discovery(api):
    """`api` is a name and a version, such as `dataplex.v1`."""
    package = Path(find_spec("googleapiclient").origin).parent
    document = package / "discovery_cache" / "documents" / f"{api}.json"
    return Discovery(json.loads(document.read_bytes()))


class Discovery:
    def __init__(self, document):
        self._document = document
        self._methods = {}
        for method in _methods_in(document):
            path = f"/{document['servicePath']}{method.get('flatPath', method['path'])}"
            pattern = "[^/]+".join(map(re.escape, re.split(r"\{[^}]*\}", path)))
            self._methods.setdefault(method["httpMethod"], []).append((pattern, method))
        for methods in self._methods.values():  # `x:verb` must be tried before `x`
            methods.sort(key=lambda each: ":" not in each[0])
        self._routes = {
            verb: re.compile("|".join(f"({pattern})" for pattern, _ in methods))
            for verb, methods in self._methods.items()
        }

    def check(self, request):
        """Raises a `Refusal` for an unknown route, parameter or field, or a missing one."""
        routes = self._routes.get(request.method)
        if not (match := routes and routes.fullmatch(request.path)):
            raise Refusal(404, f"the API has no method {request.method} {request.path}")
        _, method = self._methods[request.method][match.lastindex - 1]
        self._check_query(request, method)
        if "request" not in method:
            if request.body:
                raise Refusal(400, f"{method['id']} takes no body")
            return
        body = request.json()
        self._check(body, method["request"], "body", whole=request.method != "PATCH")
        fields = self._document["schemas"][method["request"]["$ref"]].get("properties", {})
        for path in filter(None, request.query.get("updateMask", "").split(",")):
            field = fields.get(path.partition(".")[0])
            if field is None or field.get("readOnly") or "Immutable." in field["description"]:
                raise Refusal(400, f"updateMask: {path} cannot be updated")

    def _check_query(self, request, method):
        own = {k: v for k, v in method.get("parameters", {}).items() if v["location"] == "query"}
        known = self._document["parameters"] | own
        for name, value in parse_qsl(request.query_string):
            if name not in known or value not in known[name].get("enum", [value]):
                raise Refusal(400, f"{method['id']} takes no parameter {name}={value}")
        for name, parameter in own.items():
            if _is_required(parameter) and not request.query.get(name):
                raise Refusal(400, f"{method['id']} needs the parameter {name}")

    def _check(self, value, schema, where, *, whole):
        schema = self._document["schemas"][schema["$ref"]] if "$ref" in schema else schema
        if value is None or schema["type"] == "any":
            return
        if not isinstance(value, _TYPES.get(schema["type"], dict)):
            raise Refusal(400, f"{where} must be of type {schema['type']}")
        if value not in schema.get("enum", [value]):
            raise Refusal(400, f"{where} cannot be {value}")
        if isinstance(value, list):
            for each in value:
                self._check(each, schema["items"], f"{where}[]", whole=whole)
        elif isinstance(value, dict):
            self._check_object(value, schema, where, whole=whole)

    def _check_object(self, value, schema, where, *, whole):
        fields = schema.get("properties", {})
        for name, inner in value.items():
            if not (field := fields.get(name, schema.get("additionalProperties"))):
                raise Refusal(400, f"{where} has no field {name}")
            self._check(inner, field, f"{where}.{name}", whole=whole)
        for name, field in fields.items():
            if whole and _is_required(field) and value.get(name) in (None, "", []):
                raise Refusal(400, f"{where}.{name} is required")


def _is_required(described):
    return described.get("required") or described.get("description", "").startswith("Required.")


def _methods_in(resource):
    yield from resource.get("methods", {}).values()
    for inner in resource.get("resources", {}).values():
        yield from _methods_in(inner)
