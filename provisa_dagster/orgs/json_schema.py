"""One JSON Schema for a model, a shard of one and a settings file."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from provisa_dagster.catalogs.registry import provider_names, provider_type
from provisa_dagster.catalogs.settings import CatalogSettings, Settings
from provisa_dagster.connectors.registry import CONNECTOR_NAMES
from provisa_dagster.model.shape.json_schema import REFERENCE, Schema, defined, either, model_schema
from provisa_dagster.orgs.connection_settings import ConnectionSettings, connection_type
from provisa_dagster.orgs.export import ExportSettings
from provisa_dagster.orgs.legacy import CATALOG_KEYS

SCHEMA_FILE = "provisa.schema.json"

_CONSTRAINTS = {"enum", "const", "pattern"}


def json_schema() -> Schema:
    """It knows the providers that are installed here."""
    model = model_schema()
    definitions = _Definitions(model["$defs"])
    providers = _loadable(provider_names(), provider_type)
    catalogs = {name: each.catalog_settings for name, each in providers.items()}
    connections = _loadable(CONNECTOR_NAMES, connection_type)
    export = definitions.of(ExportSettings)
    older = {"description": "An older spelling; use `catalogs` and `targets`.", "deprecated": True}
    export["properties"] |= dict.fromkeys(sorted({*CATALOG_KEYS, "role"}), older)
    targets = _merged(definitions.of(each.target_settings) for each in providers.values())
    export["properties"]["targets"] = _list("Which role's view each catalog gets.", targets)
    model["properties"] |= {
        "catalogs": _list(
            "Places to publish to.", definitions.chosen("provider", CatalogSettings, catalogs)
        ),
        "metadata_export": export | {"description": "Whether, when and as whom to publish."},
        "connections": _list(
            "Databases to harvest.", definitions.chosen("kind", ConnectionSettings, connections)
        ),
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A provisa-dagster model or settings file",
        **model,
    }


class _Definitions:
    def __init__(self, shared: dict[str, Schema]) -> None:
        self._shared = shared

    def of(self, kind: type[Settings]) -> Schema:
        # Two providers may each have a nested type of one name.
        prefix = kind.__name__
        schema = kind.model_json_schema(ref_template=f"#/$defs/{prefix}.{{model}}")
        for name, nested in schema.pop("$defs", {}).items():
            self._shared[f"{prefix}.{name}"] = _as_written(nested)
        return _as_written(schema)

    def chosen(self, by: str, base: type[Settings], kinds: dict[str, type[Settings]]) -> Schema:
        """An entry whose other keys depend on the value of one."""
        common = self.of(base)
        del common["additionalProperties"]
        common["properties"][by] = either({"enum": list(kinds)}, REFERENCE)
        cases = []
        for name, kind in kinds.items():
            own = self._shared[f"{by}.{name}"] = self.of(kind)
            own["properties"] = {k: self._once(k, form) for k, form in own["properties"].items()}
            chosen = {"properties": {by: {"const": name}}, "required": [by]}
            cases.append({"if": chosen, "then": defined(f"{by}.{name}")})
        return common | {"allOf": cases}

    def _once(self, name: str, form: Schema) -> Schema:
        """Most settings are the same for many providers."""
        first = self._shared.setdefault(f"setting.{name}", form)
        return defined(f"setting.{name}") if first == form else form


def _loadable(names: Iterable[str], load: Callable[[str], Any]) -> dict[str, Any]:
    found = {}
    for name in names:
        with suppress(ImportError):  # `validate` reports it to whoever uses that one
            found[name] = load(name)
    return found


def _list(about: str, entry: Schema) -> Schema:
    return {"description": about, "type": ["array", "null"], "items": entry}


def _merged(schemas: Iterable[Schema]) -> Schema:
    """A target's keys depend on its catalog's provider, which a schema cannot look up."""
    forms: dict[str, list[Schema]] = {}
    for schema in schemas:
        for name, form in schema["properties"].items():
            if form not in forms.setdefault(name, []):
                forms[name].append(form)
    properties = {
        name: each[0] if len(each) == 1 else either(*each) for name, each in forms.items()
    }
    return {
        "type": "object",
        "properties": properties,
        "required": ["catalog"],
        "additionalProperties": False,
    }


def _as_written(schema: Schema) -> Schema:
    """Pydantic describes values once read. As written, any scalar may be a reference."""
    notes = {name: schema[name] for name in ("description", "default") if name in schema}
    form = {
        name: value for name, value in schema.items() if name not in (*notes, "title", "format")
    }
    for name in ("items", "additionalProperties"):
        if isinstance(form.get(name), dict):
            form[name] = _as_written(form[name])
    if "properties" in form:
        form["properties"] = {name: _as_written(each) for name, each in form["properties"].items()}
    if "anyOf" in form:
        form["anyOf"] = list(map(_as_written, form["anyOf"]))
    kind = form.get("type")
    if kind == "string":
        form["type"] = ["string", "number"]
    if kind == "boolean":
        form = defined("flag")
    elif kind in ("integer", "number") or _CONSTRAINTS & form.keys():
        form = either(form, REFERENCE)
    return notes | form
