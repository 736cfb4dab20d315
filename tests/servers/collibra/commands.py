"""The commands of an import file. Each is stored whole or not at all, and replaces its lists."""

from tests.servers.collibra.state import (
    check_end,
    check_fits,
    check_tags,
    reference,
    stored_value,
)
from tests.servers.fake import Refusal


class Import:
    def __init__(self, state, user, *, replace_relations):
        self.state = state
        self.user = user
        self.replace_relations = replace_relations

    def apply(self, command):
        kinds = {"Community": self._community, "Domain": self._domain, "Asset": self._asset}
        if command.get("resourceType") not in kinds or "identifier" not in command:
            raise Refusal(400, "a command needs a known resourceType and an identifier")
        assert "responsibilities" not in command, "this would replace the stewards' own"
        kinds[command["resourceType"]](command, command["identifier"])

    def _find(self, collection, identifier):
        if identifier.keys() == {"id"}:
            return self.state.get(collection, identifier["id"])
        within = self._container(collection, identifier)
        return self.state.by_name.get((collection, within and within["id"], identifier["name"]))

    def _container(self, collection, identifier):
        outer = {"assets": ("domains", "domain"), "domains": ("communities", "community")}
        if collection not in outer:
            return None
        outer_collection, field = outer[collection]
        if identifier.keys() != {"name", field}:
            raise Refusal(400, f"identify it by id, or by name and {field}")
        return self._existing(outer_collection, identifier[field])

    def _existing(self, collection, identifier):
        if row := self._find(collection, identifier):
            return row
        raise Refusal(404, f"{collection} has nothing like {identifier}")

    def _type(self, collection, command):
        if "type" not in command:
            raise Refusal(400, "a new resource needs a type")
        return self.state.identified(collection, command["type"])

    def _community(self, command, identifier):
        parent = "parent" in command and self._existing("communities", command["parent"])
        if not self._find("communities", identifier):
            more = {"parent": reference(parent)} if parent else {}
            self.state.add_named("communities", self.user, None, identifier["name"], **more)

    def _domain(self, command, identifier):
        domain = self._find("domains", identifier) or self.state.add_domain(
            self.user,
            self._container("domains", identifier),
            identifier["name"],
            self._type("domainTypes", command),
        )
        if "description" in command:
            domain["description"] = command["description"]

    def _asset(self, command, identifier):
        state, asset = self.state, self._find("assets", identifier)
        if "id" not in identifier and command.keys() & {"name", "domain"}:
            raise Refusal(400, "an asset identified by name cannot be renamed or moved")
        if "domain" in command:
            domain = self._existing("domains", command["domain"])
        else:
            domain = (
                state.get("domains", asset["domain"]["id"])
                if asset
                else self._container("assets", identifier)
            )
        asset_type = (
            self._type("assetTypes", command) if "type" in command or not asset else asset["type"]
        )
        check_fits(asset_type, domain)
        check_tags(command.get("tags", ()))
        status = "status" in command and state.identified("statuses", command["status"])
        attributes = list(self._attributes(command))
        relations = list(self._relations(command, asset_type))

        asset = asset or state.add_asset(self.user, domain, identifier["name"], asset_type)
        state.place("assets", asset, domain["id"], command.get("name", asset["name"]))
        asset.update(domain=reference(domain), type=reference(asset_type))
        asset["displayName"] = command.get("displayName", asset["displayName"])
        asset["status"] = reference(status or asset["status"])
        if "tags" in command:
            state.untag(asset, state.tags)
            state.tag(asset, command["tags"])
        for attribute_type, texts in attributes:
            self._set_attribute(asset, attribute_type, texts)
        for relation in relations:
            self._relate(asset, *relation)

    def _attributes(self, command):
        for type_id, values in command.get("attributes", {}).items():
            attribute_type = self.state.get("attributeTypes", type_id)
            for value in values:
                stored_value(attribute_type, value["value"])
            yield attribute_type, [value["value"] for value in values]

    def _relations(self, command, asset_type):
        for side, identifiers in command.get("relations", {}).items():
            type_id, _, suffix = side.partition(":")
            relation_type = self.state.get("relationTypes", type_id)
            theirs, own = {"TARGET": ("target", "source"), "SOURCE": ("source", "target")}[suffix]
            others = [self._existing("assets", identifier) for identifier in identifiers]
            check_end(asset_type, relation_type[f"{own}Type"])
            for other in others:
                check_end(other["type"], relation_type[f"{theirs}Type"])
            yield relation_type, own, theirs, others

    def _set_attribute(self, asset, attribute_type, texts):
        for row in self.state.of_asset("attributes", asset["id"]):
            if row["type"]["id"] == attribute_type["id"]:
                self.state.remove("attributes", row["id"])
        for text in texts:
            self.state.add_attribute(self.user, asset, attribute_type, text)

    def _relate(self, asset, relation_type, own, theirs, others):
        held = {
            row[theirs]["id"]: row
            for row in self.state.of_asset("relations", asset["id"])
            if row["type"]["id"] == relation_type["id"] and row[own]["id"] == asset["id"]
        }
        for other in others:
            if not held.pop(other["id"], None):
                self.state.add_relation(self.user, relation_type, **{own: asset, theirs: other})
        for row in held.values() if self.replace_relations else ():
            self.state.remove("relations", row["id"])
