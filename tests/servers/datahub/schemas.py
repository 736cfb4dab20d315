"""Checks aspects against the Avro schemas in DataHub's own package, which is never imported."""

import json
import re
from functools import cache
from importlib.metadata import distribution

from tests.servers.fake import Refusal

_PRIMITIVES = {
    "string": (str,),
    "bytes": (str,),
    "boolean": (bool,),
    "int": (int,),
    "long": (int,),
    "float": (int, float),
    "double": (int, float),
    "null": (),
}
_NAME = r"[^,()␟]+"
_PLATFORM = rf"urn:li:dataPlatform:{_NAME}"
_DATASET = rf"urn:li:dataset:\({_PLATFORM},{_NAME},(?P<env>[A-Z_]+)\)"
_URN = re.compile(
    rf"(?P<field>urn:li:schemaField:\()?{_DATASET}(?(field),{_NAME}\))"
    rf"|urn:li:dataPlatformInstance:\({_PLATFORM},{_NAME}\)"
    rf"|urn:li:(?!dataset:|schemaField:)\w+:{_NAME}"
)


@cache
def _load(name):
    """A schema, and the types that it defines, by their full names."""
    path = f"datahub/metadata/schemas/{name[0].upper()}{name[1:]}.avsc"
    schema = json.loads(distribution("acryl-datahub").locate_file(path).read_bytes())
    return schema, dict(_definitions(schema, None))


def _definitions(node, namespace):
    if isinstance(node, list):
        for each in node:
            yield from _definitions(each, namespace)
    elif isinstance(node, dict):
        if node["type"] in ("record", "enum", "fixed"):
            namespace = node.setdefault("namespace", namespace)
            yield f"{namespace}.{node['name']}", node
        inner = [field["type"] for field in node.get("fields", ())]
        yield from _definitions([*inner, node.get("items"), node.get("values")], namespace)


def aspects_of(entity):
    return _load("corpUserKey" if entity == "corpuser" else f"{entity}Key")[0]["Aspect"][
        "entityAspects"
    ]


@cache
def environments():
    (origin,) = (field for field in _load("datasetKey")[0]["fields"] if field["name"] == "origin")
    return origin["type"]["symbols"]


def check_urn(urn, at):
    found = _URN.fullmatch(urn)
    if not found or (found["env"] and found["env"] not in environments()):
        raise Refusal(422, f"{at}: {urn} is not a valid URN")


def check_aspect(name, value):
    """Stricter than a server may be set to be: an unknown field is refused."""
    schema, named = _load(name)
    _check(schema, value, name, named)


def _check(schema, value, at, named):
    if isinstance(schema, list):
        return _check_union([each for each in schema if each != "null"], value, at, named)
    if isinstance(schema, str):
        schema = named.get(schema) or {"type": schema}
    kind = schema["type"]
    if kind == "enum":
        return _expect(value in schema["symbols"], at, f"{value!r} is not a {schema['name']}")
    types = _PRIMITIVES.get(kind, (list,) if kind == "array" else (dict,))
    _expect(type(value) in types, at, f"is not of type {kind}")
    if kind == "record":
        _check_record(schema, value, at, named)
    elif kind in ("array", "map"):
        for each in value if kind == "array" else value.values():
            _check(schema.get("items") or schema["values"], each, f"{at}/*", named)
    return None


def _check_record(schema, value, at, named):
    present = 0
    for field in schema["fields"]:
        name = field["name"]
        if name not in value:
            _expect("default" in field, at, f"lacks the required {name}")
            continue
        present += 1
        _check(field["type"], value[name], f"{at}/{name}", named)
        if "Urn" in field:
            for urn in value[name] if isinstance(value[name], list) else [value[name]]:
                check_urn(urn, f"{at}/{name}")
    _expect(present == len(value), at, "has an unrecognized field")


def _check_union(members, value, at, named):
    """On the wire an optional value stands bare, and any other under the name of its type."""
    if len(members) == 1:
        return _check(members[0], value, at, named)
    by_name = {_wire_name(each): each for each in members}
    chosen = isinstance(value, dict) and len(value) == 1 and next(iter(value))
    _expect(chosen in by_name, at, "does not name one member of its union")
    return _check(by_name[chosen], value[chosen], at, named)


def _wire_name(member):
    name = member if isinstance(member, str) else f"{member['namespace']}.{member['name']}"
    return name.replace(".pegasus2avro", "")


def _expect(holds, at, problem):
    if not holds:
        raise Refusal(422, f"Failed to validate record: {at} {problem}")
