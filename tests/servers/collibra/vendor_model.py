"""Checks requests against Collibra's generated Python clients, where those are installed.

They are not open source, so they are never required: `pip install --no-deps collibra-import-200
collibra-core-200`. Their source is read as data, since one of them cannot be imported.
"""

import ast
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_PLAIN = {"str": str, "bool": bool, "int": int, "float": (int, float), "object": object}
_OPERATION = re.compile(r"_with_http_info\(self.*?call_api\(\s*'(\S+)', '(\w+)'", re.S)


@cache
def _folder(package):
    spec = find_spec(package)
    return Path(spec.origin).parent if spec else None


def is_installed():
    return bool(_folder("collibra_import") and _folder("collibra_core"))


@cache
def _fields(package, model):
    """The type of each field, by its key on the wire."""
    file = re.sub(r"(?<!^)(?=[A-Z])", "_", model).lower()
    text = (_folder(package) / "models" / f"{file}.py").read_text()
    types, keys = (
        ast.literal_eval(re.search(rf"{table} = (\{{.*?\}})", text, re.S)[1])
        for table in ("swagger_types", "attribute_map")
    )
    return {keys[name]: of_type for name, of_type in types.items()}


def _check(package, of_type, value):
    if of_type in _PLAIN:
        assert isinstance(value, _PLAIN[of_type]), f"{value!r} is not a {of_type}"
    elif inner := re.fullmatch(r"list\[(.+)\]|dict\(str, (.+)\)", of_type):
        assert isinstance(value, list if inner[1] else dict), f"{value!r} is not a {of_type}"
        for each in value if inner[1] else value.values():
            _check(package, inner[1] or inner[2], each)
    else:
        fields = _fields(package, of_type)
        for key, each in value.items():
            assert key in fields, f"{of_type} has no field {key}"
            _check(package, fields[key], each)


@cache
def _operations():
    """Method, path, query parameters and body type. Fixed paths come before those with a part."""
    found = []
    for package in ("collibra_core", "collibra_import"):
        for file in (_folder(package) / "api").glob("*_api.py"):
            for match in _OPERATION.finditer(file.read_text()):
                query = set(re.findall(r"query_params.append\(\('(\w+)'", match[0]))
                body = re.search(r":param (\S+) body", match[0])
                path = re.sub(r"\{\w+\}", "[^/]+", match[1])
                found.append((match[2], re.compile(path), query, package, body and body[1]))
    return sorted(found, key=lambda operation: operation[1].pattern.count("[^/]+"))


def check_command(command):
    if is_installed():
        _check("collibra_import", f"{command['resourceType']}ImportCommand", command)


def check_request(request, path):
    if not is_installed():
        return
    known = (op for op in _operations() if op[0] == request.method and op[1].fullmatch(path))
    operation = next(known, None)
    assert operation, f"Collibra has no {request.method} {path}"
    _, _, query, package, body = operation
    assert request.query.keys() <= query, f"{path} takes only {query}: {request.query}"
    if request.headers.get("Content-Type") == "application/json":
        _check(package, body, request.json())
