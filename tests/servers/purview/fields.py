"""Refuses a field that Microsoft's own models of the Data Map's requests do not have."""

import re
from functools import cache

from tests.servers.purview.unified import require

_BODIES = {
    r"/entity/bulk$": "AtlasEntitiesWithExtInfo",
    r"/classifications$": "AtlasClassification",
    r"/types/typedefs$": "AtlasTypesDef",
    r"/search/query$": "QueryOptions",
    r"/assignedEntities$": "AtlasRelatedObjectId",
    r"/glossary/term(/|$)": "AtlasGlossaryTerm",
    r"/glossary(/|$)": "AtlasGlossary",
}
_PARTS = {
    "entities": "AtlasEntity",
    "classifications": "AtlasClassification",
    "classificationDefs": "AtlasClassificationDef",
    "attributeDefs": "AtlasAttributeDef",
    "synonyms": "AtlasRelatedTermHeader",
    "seeAlso": "AtlasRelatedTermHeader",
}


@cache
def _fields(name):
    from azure.purview.datamap import models

    model = getattr(models, name)
    model({})  # it lists its fields only once one has been built
    return {field._rest_name for field in model._attr_to_rest_field.values()}


def check_fields(path, body):
    if model := next((name for route, name in _BODIES.items() if re.search(route, path)), None):
        _check(model, body)


def _check(model, body):
    for each in body if isinstance(body, list) else [body]:
        unknown = each.keys() - _fields(model)
        require(not unknown, f"{model} has no field {sorted(unknown)}")
        for part in each.keys() & _PARTS.keys():
            _check(_PARTS[part], each[part] or [])
