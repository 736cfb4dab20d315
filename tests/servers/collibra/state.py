"""What a tenant stores, and the rules that hold for the import job and the core API alike."""

import re
import uuid

from tests.servers.collibra.operating_model import (
    DOMAIN_TYPES,
    PARENT_TYPE,
    id_of,
    operating_model,
)
from tests.servers.fake import Refusal

PUBLISHER, STEWARD = id_of("publisher"), id_of("steward")
_STORED = "communities domains assets attributes relations responsibilities users userGroups"


def reference(row):
    return {"id": row["id"], "name": row.get("name")}


class State:
    def __init__(self):
        self.rows = {**operating_model(), **{name: {} for name in _STORED.split()}}
        self.tags = {}
        """The ids of the assets, by tag. A tag outlives its last asset."""
        self.by_name = {}
        self.belonging = {}
        """By asset id, the collection of each attribute and relation, by its id."""
        self.global_permissions = ["RESOURCE_MANAGE_ALL"]

    def get(self, collection, row_id):
        if row_id not in self.rows[collection]:
            raise Refusal(404, f"{collection} has nothing with the id {row_id}")
        return self.rows[collection][row_id]

    def identified(self, collection, identifier):
        """A type or status, by `id` or `name`."""
        for row in self.rows[collection].values():
            if identifier in ({"id": row["id"]}, {"name": row.get("name")}):
                return row
        raise Refusal(404, f"{collection} has nothing like {identifier}")

    def add(self, collection, user, **fields):
        row = {"id": str(uuid.uuid4()), "createdBy": user, "lastModifiedBy": user, **fields}
        self.rows[collection][row["id"]] = row
        return row

    def place(self, collection, row, within, name):
        """Give it a name, which must be free in its container."""
        longest = 2000 if collection == "assets" else 255
        if not name.strip() or len(name) > longest:
            raise Refusal(400, f"a name must have from 1 to {longest} characters")
        if self.by_name.get((collection, within, name.strip()), row) is not row:
            raise Refusal(400, f"the name {name} is taken")
        self.by_name.pop(row.get("_place"), None)
        row.update(name=name.strip(), _place=(collection, within, name.strip()))
        self.by_name[row["_place"]] = row

    def add_named(self, collection, user, within, name, **fields):
        row = {"id": str(uuid.uuid4()), "createdBy": user, **fields}
        self.place(collection, row, within, name)
        self.rows[collection][row["id"]] = row
        return row

    def add_domain(self, user, community, name, domain_type):
        fields = {"community": reference(community), "type": reference(domain_type)}
        return self.add_named("domains", user, community["id"], name, **fields)

    def add_asset(self, user, domain, name, asset_type):
        check_fits(asset_type, domain)
        status = reference(self.get("statuses", id_of("Candidate")))
        fields = {"domain": reference(domain), "type": reference(asset_type), "status": status}
        return self.add_named("assets", user, domain["id"], name, displayName=name, **fields)

    def add_attribute(self, user, asset, attribute_type, text):
        value = stored_value(attribute_type, text)
        ends = {"asset": {"id": asset["id"]}, "type": reference(attribute_type)}
        row = self.add("attributes", user, value=value, **ends)
        self.belonging.setdefault(asset["id"], {})[row["id"]] = "attributes"
        return row

    def add_relation(self, user, relation_type, source, target):
        ends = {"source": {"id": source["id"]}, "target": {"id": target["id"]}}
        row = self.add("relations", user, type={"id": relation_type["id"]}, **ends)
        for asset in (source, target):
            self.belonging.setdefault(asset["id"], {})[row["id"]] = "relations"
        return row

    def of_asset(self, collection, asset_id):
        rows = self.rows[collection]
        return [rows[row_id] for row_id in self.belonging.get(asset_id, ()) if row_id in rows]

    def tag(self, asset, names):
        check_tags(names)
        for name in names:
            self.tags.setdefault(name, set()).add(asset["id"])

    def untag(self, asset, names):
        for name in names:
            self.tags.get(name, set()).discard(asset["id"])

    def remove(self, collection, row_id):
        """With all that is in it or points at it."""
        row = self.rows[collection].pop(row_id)
        self.by_name.pop(row.get("_place"), None)
        for part_id, part_of in self.belonging.pop(row_id, {}).items():
            self.rows[part_of].pop(part_id, None)
        if collection == "assets":
            self.untag(row, self.tags)
        if collection == "domains":
            for asset in list(self.rows["assets"].values()):
                if asset["domain"]["id"] == row_id:
                    self.remove("assets", asset["id"])


def check_fits(asset_type, domain):
    allowed = next(
        types for name, types in DOMAIN_TYPES.items() if id_of(name) == domain["type"]["id"]
    )
    if asset_type["id"] not in map(id_of, allowed):
        raise Refusal(400, f"a {asset_type['name']} cannot be in a {domain['type']['name']}")


_TYPE_NAMES = {id_of(name): name for name in PARENT_TYPE}


def check_end(asset_type, wanted):
    name = _TYPE_NAMES[asset_type["id"]]
    while name and name != _TYPE_NAMES[wanted["id"]]:
        name = PARENT_TYPE[name]
    if not name:
        raise Refusal(400, f"a {asset_type['name']} is not a {wanted['name']}")


def check_tags(names):
    if not all(re.fullmatch(r"[\w-]{1,255}", name, re.ASCII) for name in names):
        raise Refusal(400, "a tag's name is not valid")


def stored_value(attribute_type, text):
    if not isinstance(text, str) or not text:
        raise Refusal(400, "an attribute's value must be text, and not empty")
    if attribute_type.get("resourceType") == "NumericAttributeType":
        return float(text)
    if attribute_type.get("stringType") == "RICH_TEXT":
        return re.sub(r"<script.*?</script>", "", text).replace("<br>", "<br />")
    return text
