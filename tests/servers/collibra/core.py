"""The routes of Collibra's core API, for `FakeCollibra`."""

import re
from functools import cached_property

from tests.servers.collibra import lists
from tests.servers.collibra.lists import public
from tests.servers.collibra.state import reference, stored_value
from tests.servers.fake import FakeServer, Refusal, Response, route

API = "/rest/2.0"
_RESOURCES = {"Asset": "assets", "Domain": "domains", "Community": "communities"}


class CoreApi(FakeServer):
    def user_of(self, request):
        raise NotImplementedError

    @route("GET", API + "/users/current/permissions")
    def permissions(self, request):
        return {"globalPermissions": self.state.global_permissions}

    @route("GET", API + "/users/email/{address}")
    def user_by_address(self, request, address):
        for user in self.state.rows["users"].values():
            if user["emailAddress"].lower() == address.lower():
                return user
        raise Refusal(404, "no user has that address")

    @route("GET", API + "/assets/{asset_id}/tags")
    def tags_of(self, request, asset_id):
        self.state.get("assets", asset_id)
        return [{"name": name} for name, tagged in self.state.tags.items() if asset_id in tagged]

    @route("POST", API + "/assets/{asset_id}/tags")
    def add_tags(self, request, asset_id):
        self.state.tag(self.state.get("assets", asset_id), request.json()["tagNames"])
        return self.tags_of(request, asset_id)

    @route("DELETE", API + "/assets/{asset_id}/tags")
    def remove_tags(self, request, asset_id):
        self.state.untag(self.state.get("assets", asset_id), request.json()["tagNames"])
        return Response(204)

    @route("GET", API + "/{collection}")
    def listing(self, request, collection):
        """A cursor goes on through what its first page found, so that a scan takes linear time."""
        asked = (collection, re.sub("cursor=[^&]*", "", request.query_string))
        rows = self._scans[asked] if request.query.get("cursor") else None
        rows = rows or lists.matching(self.state, collection, request)
        page = lists.page(rows, collection, request.query)
        if "nextCursor" in page:
            self._scans[asked] = rows
        return page

    @cached_property
    def _scans(self):
        return {}

    @route("GET", API + "/{collection}/{row_id}")
    def one(self, request, collection, row_id):
        return public(self.state.get(collection, row_id))

    @route("DELETE", API + "/{collection}/{row_id}")
    def remove(self, request, collection, row_id):
        ids = request.json() if row_id == "bulk" else [row_id]
        for row in [self.state.get(collection, one) for one in ids]:  # all, or none
            self.state.remove(collection, row["id"])
        return Response(204)

    @route("PATCH", API + "/attributes/{attribute_id}")
    def change_attribute(self, request, attribute_id):
        row = self.state.get("attributes", attribute_id)
        value = stored_value(
            self.state.get("attributeTypes", row["type"]["id"]), request.json()["value"]
        )
        row.update(value=value, lastModifiedBy=self.user_of(request))
        return row

    @route("PATCH", API + "/assets/{asset_id}")
    def change_asset(self, request, asset_id):
        state, body = self.state, request.json()
        asset = state.get("assets", asset_id)
        domain = state.get("domains", body.get("domainId", asset["domain"]["id"]))
        status = state.get("statuses", body.get("statusId", asset["status"]["id"]))
        state.place("assets", asset, domain["id"], body.get("name", asset["name"]))
        asset.update(domain=reference(domain), status=reference(status))
        return public(asset)

    @route("POST", API + "/{collection}")
    def add(self, request, collection):
        row = getattr(self, f"_add_to_{collection}")(self.user_of(request), request.json())
        return Response(201, public(row))

    def _add_to_users(self, user, body):
        return self.state.add(
            "users", user, userName=body["userName"], emailAddress=body["emailAddress"]
        )

    def _add_to_communities(self, user, body):
        return self.state.add_named("communities", user, None, body["name"])

    def _add_to_domains(self, user, body):
        get = self.state.get
        community, domain_type = (
            get("communities", body["communityId"]),
            get("domainTypes", body["typeId"]),
        )
        return self.state.add_domain(user, community, body["name"], domain_type)

    def _add_to_assets(self, user, body):
        get = self.state.get
        domain, asset_type = get("domains", body["domainId"]), get("assetTypes", body["typeId"])
        return self.state.add_asset(user, domain, body["name"], asset_type)

    def _add_to_attributes(self, user, body):
        get = self.state.get
        asset, attribute_type = (
            get("assets", body["assetId"]),
            get("attributeTypes", body["typeId"]),
        )
        return self.state.add_attribute(user, asset, attribute_type, body["value"])

    def _add_to_relations(self, user, body):
        ends = (self.state.get("assets", body[end]) for end in ("sourceId", "targetId"))
        return self.state.add_relation(user, self.state.get("relationTypes", body["typeId"]), *ends)

    def _add_to_responsibilities(self, user, body):
        state = self.state
        resource = state.get(_RESOURCES[body["resourceType"]], body["resourceId"])
        fields = {
            "role": reference(state.get("roles", body["roleId"])),
            "owner": {"id": state.get("users", body["ownerId"])["id"]},
            "baseResource": {"id": resource["id"]},
        }
        if any(fields.items() <= row.items() for row in state.rows["responsibilities"].values()):
            raise Refusal(400, "that responsibility exists already")
        return state.add("responsibilities", user, **fields)
