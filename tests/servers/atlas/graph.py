"""What the fake Atlas stores: entities, and links that both of their ends list."""

import re
import uuid
from dataclasses import dataclass, field

from tests.servers.atlas import model
from tests.servers.atlas.model import AtlasError

_CUSTOM_KEY = re.compile(r"[A-Za-z0-9_-]{1,50}")
_LONGEST_CUSTOM_VALUE = 500  # 2.5.0 checks it only if atlas.custom.attribute.special.prefix is set
_LONGEST_DOCUMENT_BYTES = 32_766


def _guid():
    return str(uuid.uuid4())


def _status(thing):
    return "ACTIVE" if thing.active else "DELETED"


@dataclass
class Link:
    attributes: dict
    guid: str = field(default_factory=_guid)
    active: bool = True


@dataclass
class Entity:
    type: str
    attributes: dict
    guid: str = field(default_factory=_guid)
    active: bool = True
    custom: dict = field(default_factory=dict)
    classifications: dict = field(default_factory=dict)
    labels: list = field(default_factory=list)
    contacts: dict | None = None
    """Purview's."""
    links: dict = field(default_factory=dict)
    """By the link's name, then by the guid at its other end."""

    @property
    def name(self):
        return self.attributes["qualifiedName"]

    def ends(self, name):
        return {guid: link for guid, link in self.links.get(name, {}).items() if link.active}


class Graph:
    def __init__(self):
        self.entities = {}
        self.named = {}
        self.classification_types = {}

    def get(self, guid, type_name=None):
        found = self.entities.get(guid)
        if found is None or type_name not in (None, found.type):
            raise AtlasError("404-00-005", f"Given instance guid {guid} is invalid/not found")
        return found

    def create(self, type_name, attributes):
        declared = model.ATTRIBUTES[type_name].items()
        # A number or a boolean that is not sent reads as 0 or false.
        entity = Entity(
            type_name, {n: kind() if kind in (int, bool) else None for n, kind in declared}
        )
        self.entities[entity.guid] = entity
        self.update(entity, attributes)
        return entity

    def update(self, entity, attributes):
        self.named.pop((entity.type, entity.name), None)
        entity.attributes |= {k: v for k, v in attributes.items() if k in entity.attributes}
        self.named[entity.type, entity.name] = entity

    def link(self, entity, name, other, back, attributes=None):
        """A link that is there stays as it is."""
        held = entity.links.setdefault(name, {})
        if other.guid not in held or not held[other.guid].active:
            held[other.guid] = Link(attributes or {})
            other.links.setdefault(back, {})[entity.guid] = held[other.guid]

    def relink(self, entity, name, others, back):
        for guid, link in entity.ends(name).items():
            link.active = guid in {other.guid for other in others}
        for other in others:
            self.link(entity, name, other, back)

    def delete(self, entity):
        """Soft, but for glossaries and terms. It takes contents and spent Processes along."""
        if not entity.active:
            return
        entity.active = False
        del self.named[entity.type, entity.name]
        for guid in entity.ends(model.CONTENTS.get(entity.type)):
            self.delete(self.entities[guid])
        for process in [self.entities[guid] for guid in entity.ends("outputFromProcesses")]:
            if not any(self.entities[guid].active for guid in process.ends("outputs")):
                self.delete(process)
        for links in entity.links.values():
            for link in links.values():
                link.active = False
        if entity.type in (model.GLOSSARY, model.TERM):
            del self.entities[entity.guid]

    def upsert(self, sent):
        """All or nothing. Returns the guids given for the negative ones."""
        if not sent:
            raise AtlasError("400-00-01A", "invalid parameters: no entities to create/update.")
        numbered = {each.get("guid"): each for each in sent}
        for each in sent:
            self._validate(each, numbered)
        stored = {each.get("guid"): self._store(each) for each in sent}
        for each in sent:
            entity = stored[each.get("guid")]
            for name, (ends, _, back) in _links_in(each).items():
                others = [stored.get(end.get("guid")) or self._referred(end) for end in ends]
                self.relink(entity, name, others, back)
        return {sent: each.guid for sent, each in stored.items() if str(sent).startswith("-")}

    def classify(self, entity, sent):
        declared = self._classification_type(sent)["attributeDefs"]
        before = entity.classifications.get(sent["typeName"], {}).get("attributes", {})
        values = before | (sent.get("attributes") or {})
        entity.classifications[sent["typeName"]] = {
            "typeName": sent["typeName"],
            "entityGuid": entity.guid,
            "propagate": sent.get("propagate", True),
            "attributes": {each["name"]: values.get(each["name"]) for each in declared},
        }

    def shown(self, entity, referred, *, brief_contents=False):
        """As the API gives it. What it holds, deleted or not, is added to `referred`."""
        for guid in entity.links.get(model.CONTENTS.get(entity.type), ()):
            held = self.entities[guid]
            referred[guid] = self.header(held) if brief_contents else self.shown(held, referred)
        links = {name: self.related(entity, name) for name in entity.links}
        if entity.type in model.PARENTS:
            parent = model.PARENTS[entity.type][0]
            links[parent] = min(links[parent], key=lambda end: end["relationshipStatus"])
        return self.header(entity) | {
            "attributes": entity.attributes,
            "relationshipAttributes": links,
            "classifications": [*entity.classifications.values(), *self._propagated(entity)],
            "labels": entity.labels,
            **({"contacts": entity.contacts} if entity.contacts else {}),
        }

    def header(self, entity):
        return {
            "typeName": entity.type,
            "guid": entity.guid,
            "status": _status(entity),
            "attributes": {"qualifiedName": entity.name, "name": entity.attributes["name"]},
            "customAttributes": entity.custom,
        }

    def related(self, entity, name):
        return [
            {
                "guid": guid,
                "typeName": other.type,
                "qualifiedName": other.name,
                "displayText": other.attributes["name"],
                "entityStatus": _status(other),
                "relationshipGuid": link.guid,
                "relationshipStatus": _status(link),
                "relationshipAttributes": {"attributes": link.attributes},
            }
            for guid, link in entity.links.get(name, {}).items()
            if (other := self.entities.get(guid))
        ]

    def _propagated(self, entity):
        """The classifications that flow to it along lineage."""
        reached = [entity.guid]
        for guid in reached:
            held = self.entities[guid]
            upstream = (*held.ends("outputFromProcesses"), *held.ends("inputs"))
            reached += [each for each in upstream if each not in reached]
        theirs = (c for guid in reached[1:] for c in self.entities[guid].classifications.values())
        return [each for each in theirs if each.get("propagate")]

    def _existing(self, sent):
        if not str(sent.get("guid") or "-").startswith("-"):
            return self.get(sent["guid"])
        return self.named.get((sent["typeName"], sent["attributes"]["qualifiedName"]))

    def _store(self, sent):
        if entity := self._existing(sent):
            self.update(entity, sent["attributes"])
        else:
            entity = self.create(sent["typeName"], sent["attributes"])
            for classification in sent.get("classifications") or ():
                self.classify(entity, classification)
        if sent.get("customAttributes") is not None:
            entity.custom = sent["customAttributes"]
        entity.contacts = sent.get("contacts")
        return entity

    def _validate(self, sent, numbered):
        _check_values(sent)
        is_new = self._existing(sent) is None
        for classification in (is_new and sent.get("classifications")) or ():
            self._classification_type(classification)
        for name, (ends, types, _) in _links_in(sent).items():
            for end in ends:
                in_call = numbered.get(end["guid"]) if "guid" in end else None
                if (in_call["typeName"] if in_call else self._referred(end).type) not in types:
                    raise AtlasError("400-00-036", f"{name} cannot lead to this type")

    def _referred(self, end):
        """By name, only what was there before the call is found."""
        name = (end.get("uniqueAttributes") or {}).get("qualifiedName")
        found = self.entities.get(end.get("guid")) or self.named.get((end.get("typeName"), name))
        if found is None:
            raise AtlasError("404-00-00A", f"Referenced entity {end} is not found")
        return found

    def _classification_type(self, sent):
        if sent["typeName"] not in self.classification_types:
            raise AtlasError("404-00-008", f"Given classification {sent['typeName']} was invalid")
        return self.classification_types[sent["typeName"]]


def _links_in(sent):
    """By name: the ends that were sent, the types that they may have, and the link back."""
    links = sent.get("relationshipAttributes") or {}
    if sent["typeName"] in model.PARENTS:
        name, parent, back = model.PARENTS[sent["typeName"]]
        if not links.get(name):
            raise AtlasError("404-00-007", f"{name}: mandatory attribute value missing")
        return {name: ([links[name]], [parent], back)}
    return {
        name: (links[name], model.DATA_SETS, back)
        for name, back in model.PROCESS_LINKS.items()
        if name in links
    }


def _check_values(sent):
    type_name, attributes = sent.get("typeName"), sent.get("attributes") or {}
    if type_name not in model.ATTRIBUTES:
        raise AtlasError("400-00-014", f"Type ENTITY with name {type_name} does not exist")
    for name in ("qualifiedName", "name", *model.REQUIRED.get(type_name, ())):
        if attributes.get(name) is None:
            raise AtlasError("404-00-007", f"{name}: mandatory attribute value missing")
    for name, kind in model.ATTRIBUTES[type_name].items():
        if not isinstance(attributes.get(name), kind | None):
            raise AtlasError("404-00-007", f"{name}: invalid value for type {kind.__name__}")
    if len((attributes.get("userDescription") or "").encode()) > _LONGEST_DOCUMENT_BYTES:
        raise AtlasError("400-00-01A", "userDescription is too long to index")
    for key, value in (sent.get("customAttributes") or {}).items():
        if not _CUSTOM_KEY.fullmatch(key) or len(value) > _LONGEST_CUSTOM_VALUE:
            raise AtlasError("400-00-08E", f"Invalid custom attribute {key}")
