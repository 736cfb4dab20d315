"""An aspect as it should be: our part as the item says, and the rest as it is. Pure."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from provisa_dagster.catalogs.datahub.datasets import schema_metadata
from provisa_dagster.catalogs.datahub.marks import OWNER, Claims, Owner
from provisa_dagster.catalogs.protocol import Body

# By aspect: its list of attributed entries, and the fields that make two entries the same.
ATTRIBUTED = {
    "globalTags": ("tags", ("tag",)),
    "glossaryTerms": ("terms", ("urn",)),
    "ownership": ("owners", ("owner", "type")),
}
_ON_FIELDS = ("globalTags", "glossaryTerms")


@dataclass(slots=True)
class Merger:
    """For one write of one entity. An aspect that is absent, live or wanted, is `{}`."""

    owner: Owner
    stamp: Body
    claims: Claims
    prevails: bool = False
    """A lock was just lifted, so our descriptions replace those that stewards wrote."""
    overruled: list[str] = field(default_factory=list)
    """The columns, or "" for the table, where a steward's description stands in place of ours."""

    def merge(self, aspect: str, live: Body, wanted: Body) -> Body:
        if aspect in ATTRIBUTED:
            return self._attributed(aspect, live, wanted)
        special: dict[str, Callable[[Body, Body], Body]] = {
            "status": lambda live, wanted: live | wanted,
            "subTypes": lambda live, wanted: wanted or live,
            "domains": self._domains,
            "glossaryRelatedTerms": self._related_terms,
            "schemaMetadata": self._schema,
            "upstreamLineage": self._lineage,
            "editableDatasetProperties": lambda live, wanted: self._described("", live, wanted),
            "editableSchemaMetadata": self._editable_schema,
        }
        return special.get(aspect, self._properties)(live, wanted)

    def marked(self, aspect: str, value: Body, mark: dict[str, str]) -> Body:
        """`value` with our mark. An empty mark takes ours off."""
        attribution = {**self._attribution(), "sourceDetail": mark}
        if aspect == "ownership":
            name, entry = "owners", {"owner": self.stamp["actor"], "type": "TECHNICAL_OWNER"}
        elif aspect == "documentation":
            # The web app shows the newest entry, which must never be this empty one.
            name, entry, attribution["time"] = "documentations", {"documentation": ""}, 0
        else:
            return value | {"customProperties": value.get("customProperties", {}) | mark}
        held = value.get(name, [])
        ours = [each for each in held if self.owner.wrote(each)]
        if [each["attribution"].get("sourceDetail") for each in ours] == [mark]:
            return value
        theirs = [each for each in held if each not in ours]
        return _with(value, name, theirs + [entry | {"attribution": attribution}] * bool(mark))

    def _attribution(self) -> Body:
        return {**self.stamp, "source": self.owner.source}

    def _attributed(self, aspect: str, live: Body, wanted: Body) -> Body:
        name, keys = ATTRIBUTED[aspect]
        due = {tuple(map(each.get, keys)): each for each in wanted.get(name, ())}
        entries = []
        for entry in live.get(name, ()):
            identity = tuple(map(entry.get, keys))
            current = identity in due and due[identity].get("context") == entry.get("context")
            if current or not self.owner.wrote(entry):
                entries.append(entry)
        held = {tuple(map(entry.get, keys)) for entry in entries}
        signed: Body = {"attribution": self._attribution()}
        if aspect == "glossaryTerms":
            signed["actor"] = self.stamp["actor"]
            live = {"auditStamp": self.stamp} | live if due else live
        entries += [entry | signed for identity, entry in due.items() if identity not in held]
        return _with(live, name, entries)

    def _claimed(self, name: str, live: Body, wanted: Body, key: str | None = None) -> Body:
        """Merges a list of URNs, or of entries that hold one under `key`."""

        def urn(entry: Any) -> str:
            return str(entry[key] if key else entry)

        due = {urn(entry): entry for entry in wanted.get(name, ())}
        held = {urn(entry): entry for entry in live.get(name, ())}
        theirs = {each for each in held if not self.claims.had(name, each)}
        for each in due.keys() - theirs:
            self.claims.make(name, each)
        added = [entry for each, entry in due.items() if each not in held]
        kept = [entry for each, entry in held.items() if each in due or each in theirs]
        return _with(live, name, added + kept)  # the web app shows an asset's first domain

    def _properties(self, live: Body, wanted: Body) -> Body:
        """A field that we never stated is left alone."""
        merged = {name: value for name, value in live.items() if not self.claims.had(name)}
        for name in wanted.keys() - {"assets", "customProperties"}:
            merged[name] = wanted[name]
            self.claims.make(name)
        held = live.get("customProperties", {})
        theirs = {key: value for key, value in held.items() if not key.startswith("provisa")}
        if custom := theirs | wanted.get("customProperties", {}):
            merged["customProperties"] = custom
        else:
            merged.pop("customProperties", None)
        return self._claimed("assets", merged, wanted, "destinationUrn")

    def _domains(self, live: Body, wanted: Body) -> Body:
        merged = self._claimed("domains", live, wanted)
        associations = live.get("domainAssociations", ())
        kept = [each for each in associations if each["domain"] in merged["domains"]]
        return _with(merged, "domainAssociations", kept)

    def _related_terms(self, live: Body, wanted: Body) -> Body:
        for name in ("isRelatedTerms", "hasRelatedTerms", "relatedTerms"):
            live = self._claimed(name, live, wanted)
        return live

    def _schema(self, live: Body, wanted: Body) -> Body:
        """It is ours whole: stewards' edits of columns go to another aspect."""
        if not wanted:
            return schema_metadata("", live["platform"], []) if live else live
        held = {each["fieldPath"]: each for each in live.get("fields", ())}
        fields = [
            each
            | {
                aspect: self._attributed(aspect, before.get(aspect, {}), each[aspect])
                for aspect in _ON_FIELDS
                if aspect in each
            }
            for each in wanted["fields"]
            for before in [held.get(each["fieldPath"], {})]
        ]
        return wanted | {"fields": fields}

    def _editable_schema(self, live: Body, wanted: Body) -> Body:
        name = "editableSchemaFieldInfo"
        due = {each["fieldPath"]: each for each in wanted.get(name, ())}
        held = live.get(name, [])
        paths = {each["fieldPath"] for each in held}
        fields = []
        for before in (*held, *({"fieldPath": path} for path in due if path not in paths)):
            after = self._editable_field(before, due.get(before["fieldPath"], {}))
            if after == before or after.keys() != {"fieldPath"}:
                fields.append(after)
        return _with(live, name, fields)

    def _editable_field(self, live: Body, wanted: Body) -> Body:
        merged = dict(self._described(live["fieldPath"], live, wanted))
        for aspect in _ON_FIELDS:
            before = live.get(aspect, {})
            after = self._attributed(aspect, before, wanted.get(aspect, {}))
            if after == before:
                continue
            merged[aspect] = after
            if not after[ATTRIBUTED[aspect][0]]:
                del merged[aspect]
        return merged

    def _described(self, path: str, live: Body, wanted: Body) -> Body:
        """Stewards write to the same field, and what they wrote could not be given back."""
        held, due = live.get("description"), wanted.get("description")
        if held and not (self.claims.had("description", path, held) or (due and self.prevails)):
            if due and due != held:
                self.overruled.append(path)
            return live
        if due:
            self.claims.make("description", path, due)
            return live | {"description": due}
        return {key: value for key, value in live.items() if key != "description"} if held else live

    def _lineage(self, live: Body, wanted: Body) -> Body:
        ours = {OWNER: self.owner.id}
        due = {each["dataset"]: each | {"properties": ours} for each in wanted.get("upstreams", ())}
        upstreams = []
        for entry in live.get("upstreams", ()):
            mine = due.pop(entry["dataset"], None)
            if entry.get("properties", {}).get(OWNER) != self.owner.id:
                upstreams.append(entry)
            elif mine:
                upstreams.append(entry | mine)
        merged = _with(live, "upstreams", upstreams + list(due.values()))
        name = "fineGrainedLineages"
        return _with(merged, name, self._column_edges(live.get(name, []), wanted.get(name, [])))

    def _column_edges(self, live: list[Body], wanted: list[Body]) -> list[Body]:
        """Edge by edge, since a crawler's patch regroups the entries that it finds."""
        due = {_edge(entry, entry["upstreams"][0]): entry for entry in wanted}
        held: set[tuple[str, ...]] = set()
        theirs: set[tuple[str, ...]] = set()
        entries = []
        for entry in live:
            edges = {urn: _edge(entry, urn) for urn in entry.get("upstreams", ())}
            held.update(edges.values())
            theirs.update(edge for edge in edges.values() if not self.claims.had(*edge))
            kept = [urn for urn, edge in edges.items() if edge in due or edge in theirs]
            if kept or not edges:
                entries.append(_with(entry, "upstreams", kept))
        for edge in due.keys() - theirs:
            self.claims.make(*edge)
        return entries + [entry for edge, entry in due.items() if edge not in held]


def _edge(entry: Body, upstream: str) -> tuple[str, ...]:
    return (upstream, entry.get("transformOperation", ""), *entry.get("downstreams", ()))


def _with(aspect: Body, name: str, entries: list[Any]) -> Body:
    """An absent list stays absent while there is nothing to put in it."""
    return aspect | {name: entries} if entries or name in aspect else aspect
