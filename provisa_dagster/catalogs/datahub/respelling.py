"""Rewrites an item's references to attached tables as the catalog spells them. Pure."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from provisa_dagster.catalogs.attach import matches
from provisa_dagster.catalogs.datahub import urns
from provisa_dagster.catalogs.protocol import Bindings, Body


def by_case(names: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(name.casefold(), []).append(name)
    return groups


@dataclass(frozen=True)
class Found:
    urn: str
    paths: Mapping[str, str]
    """The crawler's field paths, by the column's name as a URN spells it."""
    is_ours: bool = False
    """We spelt its columns, so one that differs by case is another column."""

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        return by_case(self.paths)

    def path_of(self, column: str) -> str | None:
        name = urns.escaped(column)
        if self.is_ours:
            return self.paths.get(name)
        found = matches(name, self._names.get(name.casefold(), ()))
        return self.paths[found[0]] if len(found) == 1 else None


@dataclass(frozen=True, slots=True)
class Missing:
    reason: str
    absent: bool = False
    """DataHub has nothing there, rather than too much or somebody else's."""


class Respelling:
    """For one item. What leads to a table or column that is not there is left out, and noted."""

    def __init__(self, places: Mapping[str, Found | Missing], bound: Bindings) -> None:
        self._places = places
        self._bound = bound
        self.lacking: dict[str, None] = {}

    def aspects(self, body: Body) -> Body:
        aspects = dict(body.get("aspects", {}))
        if product := aspects.get("dataProductProperties"):
            members = self._members(product.get("assets", []))
            aspects["dataProductProperties"] = product | {"assets": members}
        if "attached" not in body:
            return aspects
        if lineage := aspects.get("upstreamLineage"):
            aspects["upstreamLineage"] = self._lineage(lineage)
        if keys := aspects.get("schemaMetadata", {}).get("foreignKeys"):
            aspects["schemaMetadata"] = aspects["schemaMetadata"] | {
                "foreignKeys": self._keys(keys)
            }
        if editable := aspects.get("editableSchemaMetadata"):
            fields = self._fields(body["urn"], editable["editableSchemaFieldInfo"])
            aspects["editableSchemaMetadata"] = {"editableSchemaFieldInfo": fields}
        return aspects

    def _members(self, assets: list[Body]) -> list[Body]:
        """Only those that we have written: another team's dataset may stand at a member's URN."""
        members = []
        for asset in assets:
            binding = self._bound.get(asset["destinationUrn"])
            if binding and binding.remote_id:
                members.append(asset | {"destinationUrn": binding.remote_id})
            else:
                self.lacking[self._name(asset["destinationUrn"])] = None
        return members

    def _lineage(self, lineage: Body) -> Body:
        return {
            "upstreams": [
                entry | {"dataset": urn}
                for entry in lineage["upstreams"]
                if (urn := self._dataset(entry["dataset"]))
            ],
            "fineGrainedLineages": [
                entry | {"upstreams": sources, "downstreams": targets}
                for entry in lineage["fineGrainedLineages"]
                if (sources := self._columns(entry["upstreams"]))
                and (targets := self._columns(entry["downstreams"]))
            ],
        }

    def _keys(self, keys: list[Body]) -> list[Body]:
        return [
            key | {"foreignDataset": urn, "foreignFields": columns}
            for key in keys
            if (urn := self._dataset(key["foreignDataset"]))
            and (columns := self._columns(key["foreignFields"]))
        ]

    def _fields(self, dataset: str, fields: list[Body]) -> list[Body]:
        return [
            each | {"fieldPath": path}
            for each in fields
            if (path := self._path(dataset, each["fieldPath"]))
        ]

    def _dataset(self, urn: str) -> str | None:
        place = self._places.get(urn)
        if isinstance(place, Missing):
            self.lacking[self._name(urn)] = None
            return None
        return place.urn if place else urn

    def _columns(self, fields: list[str]) -> list[str]:
        """All of them, or none."""
        found = []
        for expected, column in map(urns.field_parts, fields):
            dataset = self._dataset(expected)
            if not (dataset and (path := self._path(expected, column))):
                return []
            found.append(urns.field(dataset, path))
        return found

    def _path(self, dataset: str, column: str) -> str | None:
        place = self._places.get(dataset)
        path = place.path_of(column) if isinstance(place, Found) else column
        if path is None:
            self.lacking[f"column {column} of {self._name(dataset)}"] = None
        return path

    def _name(self, urn: str) -> str:
        return self._bound[urn].asset if urn in self._bound else urn.split(",")[1]
