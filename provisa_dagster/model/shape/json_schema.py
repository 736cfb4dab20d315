"""The model's keys as JSON Schema. It is as lenient as the reader, which skips unknown keys."""

from typing import Any

from provisa_dagster.model.sections.entry import FLAGS
from provisa_dagster.model.shape.key import Key, Kind
from provisa_dagster.model.shape.model import MODEL
from provisa_dagster.model.shape.tables import TOPIC_COLUMN

Schema = dict[str, Any]

REFERENCE: Schema = {"$ref": "#/$defs/reference"}

_COMMON: dict[str, Schema] = {
    "reference": {"type": "string", "pattern": r"\$\{[^}]*\}"},
    "flag": {"anyOf": [{"type": "boolean"}, {"enum": [*FLAGS, 0, 1]}, REFERENCE]},
    "text": {"type": ["string", "number", "boolean"]},
    "optional_text": {"type": ["string", "number", "boolean", "null"]},
    "blank": {"enum": [None, ""]},
}


def model_schema() -> Schema:
    """No section is required, since a shard or a settings file has only some."""
    definitions = dict(_COMMON)
    known: dict[int, str] = {}

    def mapping(key: Key, name: str) -> Schema:
        if id(key.within) not in known:
            known[id(key.within)] = name
            definitions[name] = {
                "type": "object",
                "properties": {
                    inner: described(each, f"{name}.{inner}") for inner, each in key.within.items()
                },
                "required": [inner for inner, each in key.within.items() if each.required],
            }
        return defined(known[id(key.within)])

    def described(key: Key, name: str) -> Schema:
        if key.kind is Kind.SECTION:
            form = mapping(key, name)
        elif key.kind is Kind.ENTRIES:
            entry = mapping(key, name)
            bare = key.within is TOPIC_COLUMN
            form = {"type": "array", "items": either(entry, {"type": "string"}) if bare else entry}
        else:
            form = _plain(key)
        return {"description": key.about} | (form if key.required else _or_blank(form))

    properties = {name: described(key, name) for name, key in MODEL.within.items()}
    return {"type": "object", "properties": properties, "$defs": definitions}


def defined(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def either(*forms: Schema) -> Schema:
    return {"anyOf": list(forms)}


def _plain(key: Key) -> Schema:
    match key.kind:
        case Kind.TEXT if key.choices:
            return either({"enum": list(key.choices)}, REFERENCE)
        case Kind.TEXT:
            return defined("text")
        case Kind.FLAG:
            return defined("flag")
        case Kind.WHOLE:
            digits = {"type": "string", "pattern": r"^-?\d+$"}
            return either({"type": "integer", "minimum": key.least}, digits, REFERENCE)
        case Kind.NAMES:
            return {"type": "array", "items": defined("text")}
        case Kind.CONTRACT:
            return {"type": ["string", "object"]}
        case _:
            return {}


def _or_blank(form: Schema) -> Schema:
    if form == defined("text"):
        return defined("optional_text")
    if "type" in form:
        types = form["type"] if isinstance(form["type"], list) else [form["type"]]
        return form | {"type": [*types, "null"]}
    return form and either(*form.get("anyOf", [form]), defined("blank"))
