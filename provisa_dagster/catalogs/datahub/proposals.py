"""The change proposals that turn a live aspect into a merged one. Pure."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from provisa_dagster.catalogs.datahub import urns
from provisa_dagster.catalogs.protocol import Body

_SOURCE = "attribution␟source"
# With our source in an entry's key, a patch cannot touch a steward's entry.
_PATCH_KEYS = {
    "globalTags": ("tags", (_SOURCE, "tag")),
    "glossaryTerms": ("terms", ("urn", _SOURCE)),
    "ownership": ("owners", ("owner", "type", "typeUrn", _SOURCE)),
}
_ABSENT = "-1"


@dataclass(frozen=True, slots=True)
class Live:
    """An entity as it was read. One that does not exist has no aspects."""

    urn: str
    aspects: Mapping[str, Body] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)

    def __getitem__(self, aspect: str) -> Body:
        return self.aspects.get(aspect, {})


def proposals(live: Live, merged: Mapping[str, Body]) -> list[Body]:
    return [
        _patch(live, aspect, value) if aspect in _PATCH_KEYS else _upsert(live, aspect, value)
        for aspect, value in merged.items()
        if value != live[aspect]
    ]


def _upsert(live: Live, aspect: str, value: Body) -> Body:
    """It is refused if somebody changed the aspect after we read it."""
    guard = {"If-Version-Match": live.versions.get(aspect, _ABSENT)}
    return proposal(live.urn, aspect, "UPSERT", "application/json", value) | {"headers": guard}


def _patch(live: Live, aspect: str, value: Body) -> Body:
    name, keys = _PATCH_KEYS[aspect]
    before = {_path(name, keys, entry): entry for entry in live[aspect].get(name, ())}
    after = {_path(name, keys, entry): entry for entry in value.get(name, ())}
    steps = [{"op": "remove", "path": path, "value": {}} for path in before if path not in after]
    steps += [
        {"op": "add", "path": path, "value": entry}
        for path, entry in after.items()
        if before.get(path) != entry
    ]
    if "auditStamp" in value and "auditStamp" not in live[aspect]:
        steps.append({"op": "add", "path": "/auditStamp", "value": value["auditStamp"]})
    patch = {"arrayPrimaryKeys": {name: keys}, "patch": steps}
    return proposal(live.urn, aspect, "PATCH", "application/json-patch+json", patch)


def _path(name: str, keys: tuple[str, ...], entry: Body) -> str:
    flat = entry | {_SOURCE: entry.get("attribution", {}).get("source", "")}
    segments = (flat.get(key, "").replace("~", "~0").replace("/", "~1") for key in keys)
    return "/".join(("", name, *segments))


def proposal(urn: str, aspect: str, change: str, content_type: str, value: Body) -> Body:
    return {
        "entityType": urns.entity_type(urn),
        "entityUrn": urn,
        "changeType": change,
        "aspectName": aspect,
        # The value is a field of bytes, so it has to stay ASCII.
        "aspect": {"contentType": content_type, "value": json.dumps(value, separators=(",", ":"))},
    }
