"""What a tenant stores, and the rules of a write to it."""

import re
import uuid
from collections import defaultdict

from tests.servers.fake import Refusal

_PAIRS = {
    "database": "schemas",
    "table": "columns",
    "view": "columns",
    "process": "columnProcesses",
    "inputs": "inputToProcesses",
    "outputs": "outputFromProcesses",
    "foreignKeyFrom": "foreignKeyTo",
    "anchor": "terms",
    "parentDomain": "subDomains",
    "dataDomain": "dataProducts",
    "meanings": "assignedEntities",
    "isA": "classifies",
    "validValuesFor": "validValues",
    "replacementTerms": "replacedBy",
    "preferredToTerms": "preferredTerms",
    "translatedTerms": "translationTerms",
    "synonyms": "synonyms",
    "antonyms": "antonyms",
    "seeAlso": "seeAlso",
}
_PARENTS = {
    "AtlasGlossaryTerm": "anchor",
    "DataDomain": "parentDomain",
    "DataProduct": "dataDomain",
}
_SINGLE = {"database", "atlanSchema", "table", "view", "process", "foreignKeyFrom"}
_SINGLE.update(_PARENTS.values())
_DUPLICATE = {
    "AtlasGlossary": "409-00-007",
    "AtlasGlossaryTerm": "409-00-009",
    "DataDomain": "400-00-029",
    "DataProduct": "400-00-029",
}
_SEGMENTS = {"Connection": 3, "Database": 4, "Schema": 5, "Table": 6, "View": 6, "Column": 7}


def refusal(code, message):
    return Refusal(int(code[:3]), f"ATLAS-{code} {message}")


class Graph:
    def __init__(self):
        self.entities = {}
        self.by_name = {}
        self.links = defaultdict(lambda: defaultdict(dict))
        """By guid, link and the other end's guid, the attributes of each relationship."""
        self.tags = {}

    def save(self, sent):
        """One transaction: every entity is checked before any is stored."""
        if not sent:
            raise refusal("400-00-01A", "no entities to create/update")
        names = set()
        lives = [self._checked(entity, names) for entity in sent]
        stored = [self._store(*pair) for pair in zip(sent, lives, strict=True)]
        return {e["guid"]: live["guid"] for e, live in zip(sent, stored, strict=True)}

    def ends(self, guid, link):
        others = (self.entities[other] for other in self.links[guid].get(link, ()))
        return [each for each in others if each["status"] == "ACTIVE"]

    def shown(self, guid):
        related = {}
        for link, ends in self.links[guid].items():
            headers = [self._header(*end) for end in ends.items()]
            related[link] = next(iter(headers), None) if link in _SINGLE else headers
        live = self.entities[guid]
        tags = [tag | {"entityGuid": guid} for tag in live["classifications"].values()]
        return live | {"relationshipAttributes": related, "classifications": tags}

    def _header(self, guid, attributes):
        end = self.entities[guid]
        return {
            "guid": guid,
            "typeName": end["typeName"],
            "entityStatus": end["status"],
            "relationshipStatus": end["status"],
            "displayText": end["attributes"]["name"],
            "uniqueAttributes": {"qualifiedName": end["attributes"]["qualifiedName"]},
            "relationshipAttributes": {"attributes": attributes},
        }

    def _checked(self, entity, names):
        type_name, attributes = entity["typeName"], entity["attributes"]
        if not (attributes.get("qualifiedName") and attributes.get("name")):
            raise refusal("404-00-007", "mandatory attribute value missing")
        if any(isinstance(v, str) and len(v) > 100_000 for v in attributes.values()):
            raise refusal("500-00-001", "attribute value exceeds limit")
        live = self.entities.get(self.by_name.get((type_name, attributes["qualifiedName"])))
        for end in _references(entity):
            if end["guid"] not in self.entities:
                raise refusal("404-00-00A", f"Referenced entity {end['guid']} is not found")
        for tag in entity.get("addOrUpdateClassifications", ()):
            if tag["typeName"] not in self.tags:
                raise refusal("404-00-008", f"Given classification {tag['typeName']} was invalid")
        if type_name in _DUPLICATE:
            self._check_named(entity, live, names)
        elif live is None:
            self._check_placed(type_name, attributes)
        return live

    def _check_placed(self, type_name, attributes):
        name = attributes["qualifiedName"]
        connection = re.match(r"default/[a-z0-9-]+/\d{10}", name)
        if not connection or name.count("/") + 1 != _SEGMENTS.get(type_name, 4):
            raise refusal("400-00-029", f"{name} is no qualified name for a {type_name}")
        if type_name == "Connection":
            if not any(attributes.get(f"admin{who}") for who in ("Users", "Groups", "Roles")):
                raise refusal("400-00-029", "a connection needs an admin")
        elif ("Connection", attributes.get("connectionQualifiedName")) not in self.by_name:
            raise refusal("403-00-001", "not authorized to perform create entity")

    def _check_named(self, entity, live, names):
        type_name, name = entity["typeName"], entity["attributes"]["name"]
        link = _PARENTS.get(type_name)
        parent = (entity.get("relationshipAttributes", {}).get(link) or {}).get("guid")
        if link in ("anchor", "dataDomain") and not parent:
            raise refusal("400-00-072", f"{link} is required")
        if link == "anchor" and "@" in name:
            raise refusal("400-00-083", "Invalid display name")
        if type_name == "DataProduct" and not entity["attributes"].get("dataProductAssetsDSL"):
            raise refusal("400-00-029", "dataProductAssetsDSL is required")
        if (
            type_name == "DataProduct"
            and live
            and "ACTIVE" not in (live["status"], entity.get("status"))
        ):
            raise refusal("400-00-029", "an archived product cannot be updated")
        siblings = self.ends(parent, _PAIRS[link]) if parent else self.entities.values()
        taken = any(
            each is not live
            and (each["typeName"], each["status"]) == (type_name, "ACTIVE")
            and each["attributes"]["name"] == name
            and (parent or not self.links[each["guid"]].get(link))
            for each in siblings
        )
        if taken or (parent, name) in names:
            raise refusal(_DUPLICATE[type_name], f"{type_name} {name} already exists")
        names.add((parent, name))

    def _store(self, entity, live):
        attributes = dict(entity["attributes"])
        if live is None:
            live = {"typeName": entity["typeName"], "guid": str(uuid.uuid4()), "status": "ACTIVE"}
            live |= {"attributes": {}, "classifications": {}}
            attributes["qualifiedName"] = self._qualified_name(entity)
            self.entities[live["guid"]] = live
            self.by_name[live["typeName"], attributes["qualifiedName"]] = live["guid"]
        live["status"] = entity.get("status", live["status"])
        live["attributes"] |= attributes
        for link, ends in entity.get("relationshipAttributes", {}).items():
            for other in list(self.links[live["guid"]][link]):
                self._unlink(live, link, other)
            for end in _listed(ends):
                self._link(live, link, end)
        for link, ends in entity.get("appendRelationshipAttributes", {}).items():
            for end in ends:
                self._link(live, link, end)
        for link, ends in entity.get("removeRelationshipAttributes", {}).items():
            for end in ends:
                self._unlink(live, link, end["guid"])
        for tag in entity.get("addOrUpdateClassifications", ()):
            live["classifications"][tag["typeName"]] = {"propagate": True} | tag
        for tag in entity.get("removeClassifications", ()):
            live["classifications"].pop(tag["typeName"], None)
        return live

    def _qualified_name(self, entity):
        type_name, random = entity["typeName"], uuid.uuid4().hex[:21]
        parent = entity.get("relationshipAttributes", {}).get(_PARENTS.get(type_name))
        above = parent and self.entities[parent["guid"]]["attributes"]["qualifiedName"]
        return {
            "AtlasGlossary": random,
            "AtlasGlossaryTerm": f"{random}@{above}",
            "DataDomain": f"{above}/domain/{random}" if above else f"default/domain/{random}/super",
            "DataProduct": f"{above}/product/{random}",
        }.get(type_name, entity["attributes"]["qualifiedName"])

    def _link(self, live, link, end):
        attributes = end.get("relationshipAttributes", {}).get("attributes", {})
        self.links[live["guid"]][link].setdefault(end["guid"], attributes)
        self.links[end["guid"]][_inverse(live, link)].setdefault(live["guid"], attributes)

    def _unlink(self, live, link, other):
        self.links[live["guid"]][link].pop(other, None)
        self.links[other][_inverse(live, link)].pop(live["guid"], None)

    def indexed(self, live, field):
        """The value that a search sees."""
        if link := {
            "__glossary": "anchor",
            "parentDomainQualifiedName": _PARENTS.get(live["typeName"]),
        }.get(field):
            above = self.ends(live["guid"], link)
            return above[0]["attributes"]["qualifiedName"] if above else None
        if own := {"__guid": "guid", "__state": "status", "__typeName.keyword": "typeName"}.get(
            field
        ):
            return live[own]
        assert field != "name", "`name` is analysed text; a term query needs `name.keyword`"
        return live["attributes"].get(field.removesuffix(".keyword"))


def _inverse(live, link):
    return f"{live['typeName'].lower()}s" if link == "atlanSchema" else _PAIRS[link]


def _listed(ends):
    return [ends] if isinstance(ends, dict) else ends or []


def _references(entity):
    for part in ("relationshipAttributes", "appendRelationshipAttributes"):
        for ends in entity.get(part, {}).values():
            yield from _listed(ends)
