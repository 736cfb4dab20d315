"""Checks entities against the types of Atlan's Python SDK, where that is installed.

`pip install --no-deps pyatlan`. Its source is read as data, since importing it takes many seconds
and pins httpx and pydantic.
"""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_PLAIN = {"str": str, "bool": bool, "int": int, "Set": list, "List": list, "Dict": dict}
_FIELD = re.compile(r"^ {8}(\w+): Optional\[\s*(\w+)(?:\[(\w+))?", re.M)
_PARTS = (
    "attributes",
    "relationshipAttributes",
    "appendRelationshipAttributes",
    "removeRelationshipAttributes",
)


@cache
def _folder():
    spec = find_spec("pyatlan")
    return Path(spec.origin).parent / "model" if spec else None


def is_installed():
    return _folder() is not None


@cache
def _model(type_name):
    """A type's ancestry, and the outer and inner type of each attribute by its name on the wire."""
    file = re.sub(r"(?<!^)(?=[A-Z])", "_", type_name).lower()
    (path,) = (_folder() / "assets").rglob(f"{file}.py")
    parent, _, text = path.read_text().partition("    class Attributes(")[2].partition(")")
    fields = {
        name[0] + name.title().replace("_", "")[1:]: (outer, inner)
        for name, outer, inner in _FIELD.findall(text)
    }
    ancestry, inherited = _model(parent.partition(".")[0]) if "." in parent else ((), {})
    return (type_name, *ancestry), inherited | fields


@cache
def _values(enum):
    found = re.search(
        rf"^class {enum}\(.*?\n\n\n", (_folder() / "enums.py").read_text(), re.M | re.S
    )
    return re.findall(r'= "(.*)"', found[0]) if found else None


def _check(name, outer, inner, value):
    if outer in _PLAIN:
        assert isinstance(value, _PLAIN[outer]), f"{name} is not a {outer}: {value!r}"
        for each in value if isinstance(value, list) else ():
            _check(name, inner, None, each)
    elif values := _values(outer):
        assert value in values, f"{name} is not one of {values}: {value!r}"
    else:
        assert outer in _model(value["typeName"])[0], f"{name} does not lead to a {outer}"


def check_entity(entity):
    if not is_installed():
        return
    _, fields = _model(entity["typeName"])
    for part in _PARTS:
        for name, value in entity.get(part, {}).items():
            assert name in fields, f"{entity['typeName']} has no attribute {name}"
            if value is not None:
                _check(name, *fields[name], value)
