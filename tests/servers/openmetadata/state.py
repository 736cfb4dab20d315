"""The entities that a fake OpenMetadata stores: their checks, versions, deletion and reading."""

import json
import uuid

from tests.servers.openmetadata import rules
from tests.servers.openmetadata.rules import KINDS, all_columns, quoted, require

REFERENCES = ("owners", "domains", "dataProducts")
_LABELLED = {"Classification": "tag", "Glossary": "glossaryTerm"}
_NOT_A_CHANGE = ("version", "updatedBy")


def copied(value):
    return json.loads(json.dumps(value))


class Catalog:
    """An entity is stored as it is read, but with its `type` and the id of its `holder`."""

    def __init__(self):
        self.entities = {}
        self.ids = {}
        self.edges = {}
        self.contracts = {}
        """Each one's id, by its table's."""
        self.results = {}
        """By a test case's id, then by timestamp."""
        self.properties = {"table": {}, "glossaryTerm": {}}

    def named(self, kind, fqn):
        return self.entities.get(self.ids.get((kind, fqn)))

    def live(self, kind, fqn=None, *, entity_id=None, include="non-deleted"):
        entity = self.entities.get(entity_id) if entity_id else self.named(kind, fqn)
        found = entity and entity["type"] == kind and (include == "all" or not entity["deleted"])
        require(found, f"{kind} instance for {entity_id or fqn} not found", 404)
        return entity

    def of(self, kind):
        return [entity for entity in self.entities.values() if entity["type"] == kind]

    def contract_of(self, table):
        return self.entities.get(self.contracts.get(table["id"]))

    def inside(self, entity):
        return [
            each
            for each in self.entities.values()
            if each["holder"] == entity["id"]
            or (each["type"] == "dataProduct" and entity["id"] in _ids(each["domains"]))
            or each.get("testDefinition", {}).get("id") == entity["id"]
        ]

    def save(self, entity, account):
        """Check and store it. Only a difference makes a version."""
        before = self.entities.get(entity.setdefault("id", str(uuid.uuid4())))
        entity["fullyQualifiedName"] = self.fqn_of(entity)
        self._normalise(entity, before, account)
        self._check(entity)
        if before and _stated(before) == _stated(entity):
            return before
        entity.update(version=round(before["version"] + 0.1, 1) if before else 0.1)
        entity.update(updatedBy=account, deleted=False)
        self.entities[entity["id"]] = entity
        self.ids[entity["type"], entity["fullyQualifiedName"]] = entity["id"]
        if entity["type"] == "dataContract":
            self.contracts[entity["holder"]] = entity["id"]
        if before:
            self._follow(before, entity)
        return entity

    def fqn_of(self, entity):
        holder = self.entities.get(entity["holder"])
        name = f"dataContract_{entity['name']}" if entity["type"] == "dataContract" else None
        own = quoted(name or entity["name"])
        if entity["type"] == "testCase":
            return ".".join(filter(None, (*rules.linked(entity["entityLink"]), own)))
        return f"{holder['fullyQualifiedName']}.{own}" if holder else own

    def delete(self, entity, *, hard, recursive):
        contents = self.inside(entity)
        require(recursive or not contents, f"{entity['type']} is not empty")
        hard = hard or not KINDS[entity["type"]].soft_deletes
        for each in contents:
            self.delete(each, hard=hard, recursive=True)
        if entity["type"] in _LABELLED.values():
            self._relabel(entity["fullyQualifiedName"], None)
        if not hard:
            entity.update(deleted=True, version=round(entity["version"] + 0.1, 1))
            return
        del self.entities[entity["id"]], self.ids[entity["type"], entity["fullyQualifiedName"]]
        self.results.pop(entity["id"], None)
        self.edges = {ends: edge for ends, edge in self.edges.items() if entity["id"] not in ends}
        for other in self.entities.values():
            for field in REFERENCES & other.keys():
                other[field] = [each for each in other[field] if each["id"] != entity["id"]]
            if "relatedTerms" in other:
                _unrelate(other, entity["id"])

    def restore(self, entity):
        entity.update(deleted=False, version=round(entity["version"] + 0.1, 1))
        for each in self.inside(entity):
            if each["deleted"]:
                self.restore(each)

    def shown(self, entity, fields):
        """As a read gives it, with only those optional fields that are asked for."""
        optional = KINDS[entity["type"]].on_request.split()
        for field in fields:
            require(field in optional or field == "columns", f"Invalid field name {field}")
        hidden = {"type", "holder", *optional} - set(fields)
        shown = copied({key: value for key, value in entity.items() if key not in hidden})
        for column in all_columns(shown) if not {"columns", "tags"} <= set(fields) else ():
            column.pop("tags", None)
        for field in set(REFERENCES) & set(fields):
            shown[field] = self._inherited(entity, field)
        holder = self.entities.get(entity["holder"])
        if "parent" in fields and holder["type"] == "glossaryTerm":
            shown["parent"] = self.reference(holder["id"])
        if entity["type"] == "dataContract":
            shown["entity"] = self.reference(holder["id"])
        if "usageCount" in fields:
            labels = (label for each in self._label_holders() for label in each.get("tags", ()))
            shown["usageCount"] = sum(x["tagFQN"] == entity["fullyQualifiedName"] for x in labels)
        return shown

    def reference(self, entity_id):
        entity = self.entities[entity_id]
        return {key: entity[key] for key in ("id", "type", "name", "fullyQualifiedName")}

    def _inherited(self, entity, field):
        if own := entity.get(field):
            return [self.reference(each["id"]) for each in own]
        above = [entity["holder"]] if field != "dataProducts" else []
        above += _ids(entity.get("domains", ())) if field == "owners" else []
        for other in filter(None, above):
            if found := self._inherited(self.entities[other], field):
                return [each | {"inherited": True} for each in found]
        return []

    def _normalise(self, entity, before, account):
        for field in REFERENCES & entity.keys():
            own = [each for each in entity[field] if not each.get("inherited")]
            for each in own:
                self.live(each["type"], entity_id=each["id"])
            entity[field] = [{"id": each["id"], "type": each["type"]} for each in own]
        for relation in entity.get("relatedTerms", ()):
            rules.check_keys(relation, "term", "relationType")
            term = self.live("glossaryTerm", entity_id=relation["term"]["id"])
            relation["term"] = {"id": term["id"], "type": "glossaryTerm"}
        rules.check_columns(entity.get("columns", []))
        _name_columns(entity, entity["fullyQualifiedName"])
        earlier = {each["fullyQualifiedName"]: each for each in all_columns(before or {})}
        for holder in (entity, *all_columns(entity)):
            if holder.get("description"):
                holder["description"] = rules.sanitised(holder["description"])
            old = before if holder is entity else earlier.get(holder["fullyQualifiedName"])
            self._stamp_labels(holder, old or {}, account if before else None)

    def _stamp_labels(self, holder, before, updater):
        """A label that is already applied stays as it is."""
        applied = {label["tagFQN"]: label for label in before.get("tags", ())}
        labels = {}
        for label in holder.get("tags", ()):
            rules.check_keys(label, "tagFQN source labelType state", "appliedBy reason")
            rules.check_enums(label)
            self.live(_LABELLED[label["source"]], label["tagFQN"])
            stamped = label | {"appliedBy": updater} if updater else label
            labels[label["tagFQN"]] = applied.get(label["tagFQN"], stamped)
        if "tags" in holder:
            holder["tags"] = [labels[name] for name in sorted(labels)]

    def _check(self, entity):
        rules.check_name(entity["name"])
        rules.check_enums(entity)
        require(not entity.get("email") or 6 <= len(entity["email"]) <= 127, "Invalid email")
        owners = [each["type"] for each in entity.get("owners", ())]
        require("team" not in owners or len(owners) == 1, "Rule: several users or one team")
        require(len(entity.get("domains", ())) < 2, "Rule: multiple domains are not allowed")
        for product in entity.get("dataProducts", ()):
            theirs = _ids(self.entities[product["id"]]["domains"])
            same = theirs == _ids(self._inherited(entity, "domains"))
            require(same, "Rule: a data product must be in its asset's domain")
        for name, value in entity.get("extension", {}).items():
            require(name in self.properties.get(entity["type"], ()), f"Unknown custom field {name}")
            require(isinstance(value, str), f"Custom field {name} has invalid JSON")
        columns = {column["name"] for column in entity.get("columns", ())}
        for constraint in entity.get("tableConstraints", ()):
            rules.check_keys(constraint, "constraintType columns", "referredColumns")
            require(columns.issuperset(constraint["columns"]), "Invalid column in constraint")
        for other in self.of(entity["type"]) if entity["type"] in ("glossaryTerm", "user") else ():
            clash = other["id"] != entity["id"] and _unique(other) == _unique(entity)
            require(not clash, f"{entity['name']} already exists")

    def _follow(self, before, entity):
        """What a change does to other entities."""
        if before["fullyQualifiedName"] != entity["fullyQualifiedName"]:
            self._moved(entity, before["fullyQualifiedName"])
        if entity["type"] == "dataProduct" and before["domains"] != entity["domains"]:
            for table in self.of("table"):
                if entity["id"] in _ids(table.get("dataProducts", ())):
                    table["domains"] = copied(entity["domains"])
        if entity["type"] == "glossaryTerm":
            related = {each["term"]["id"]: each for each in entity.get("relatedTerms", ())}
            for other in self.of("glossaryTerm"):
                _unrelate(other, entity["id"])
                if other["id"] in related:
                    back = {"term": {"id": entity["id"], "type": "glossaryTerm"}}
                    other["relatedTerms"].append(related[other["id"]] | back)

    def _moved(self, entity, old_fqn):
        del self.ids[entity["type"], old_fqn]
        entity["fullyQualifiedName"] = self.fqn_of(entity)
        self.ids[entity["type"], entity["fullyQualifiedName"]] = entity["id"]
        self._relabel(old_fqn, entity["fullyQualifiedName"])
        for each in self.inside(entity):
            self._moved(each, each["fullyQualifiedName"])

    def _relabel(self, old_fqn, new_fqn):
        for holder in self._label_holders():
            for label in [each for each in holder.get("tags", ()) if each["tagFQN"] == old_fqn]:
                holder["tags"].remove(label)
                holder["tags"] += [label | {"tagFQN": new_fqn}] if new_fqn else []

    def _label_holders(self):
        for entity in self.entities.values():
            yield entity
            yield from all_columns(entity)


def _ids(references):
    return [each["id"] for each in references]


def _unique(entity):
    return entity.get("email") or (entity["glossary"]["id"], entity["name"].lower())


def _unrelate(term, other_id):
    term["relatedTerms"] = [x for x in term.get("relatedTerms", ()) if x["term"]["id"] != other_id]


def _name_columns(holder, fqn):
    for column in holder.get("columns") or holder.get("children") or ():
        column["fullyQualifiedName"] = f"{fqn}.{quoted(column['name'])}"
        column["dataTypeDisplay"] = column.get("dataTypeDisplay", column["dataType"]).lower()
        column.setdefault("tags", [])
        _name_columns(column, column["fullyQualifiedName"])


def _stated(entity):
    return {key: value for key, value in entity.items() if value and key not in _NOT_A_CHANGE}
