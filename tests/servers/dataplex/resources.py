"""The rules of products, assets, glossaries, categories and terms, which are kept by path."""

import re
import uuid

from tests.servers.fake import Refusal
from tests.servers.google.fake import check_labels

ID = re.compile(r"[a-z]([a-z0-9-]{0,61}[a-z0-9])?")

_MOST = {"dataProducts": 1000, "dataAssets": 50, "categories": 200, "terms": 5000}
_LONGEST = {"displayName": 256, "description": 1024}
_WITH_ETAG = ("dataProducts", "dataAssets", "glossaries")


class Aborted(Refusal):
    """A 409 for a stale etag."""


def kind_of(collection):
    return collection.rpartition("/")[2]


class Resources(dict):
    """Each collection's path, with its resources by id."""

    def find(self, path):
        collection, _, resource_id = path.rpartition("/")
        if resource_id not in self.get(collection, {}):
            raise Refusal(404, f"Resource '{path}' was not found")
        return self[collection][resource_id]

    def within(self, collection):
        if parent := collection.rpartition("/")[0]:
            self.find(parent)
        return self.setdefault(collection, {})

    def create(self, root, collection, resource_id, body):
        siblings, kind = self.within(collection), kind_of(collection)
        if not ID.fullmatch(resource_id):
            raise Refusal(400, f"the id {resource_id} is not valid")
        if resource_id in siblings:
            raise Refusal(409, f"Resource '{collection}/{resource_id}' already exists")
        if len(siblings) >= _MOST.get(kind, 1000):
            raise Refusal(400, f"there can be at most {_MOST[kind]} {kind}")
        if "resource" in body and any(x["resource"] == body["resource"] for x in siblings.values()):
            raise Refusal(400, "the product already has an asset with this resource")
        identity = {"name": f"{root}/{collection}/{resource_id}", "uid": str(uuid.uuid4())}
        siblings[resource_id] = self._checked(root, collection, body | identity)
        return siblings[resource_id]

    def patch(self, root, path, body, mask):
        live = self.find(path)
        if body.get("etag", live.get("etag")) != live.get("etag"):
            raise Aborted(409, "the etag does not match")
        replaced = mask or ({*live, *body} - {"name", "uid", "resource"})
        collection, _, resource_id = path.rpartition("/")
        patched = live | {field: body.get(field) for field in replaced}
        self[collection][resource_id] = self._checked(root, collection, patched)
        return self[collection][resource_id]

    def delete(self, path):
        live = self.find(path)
        if any(self.get(f"{path}/{kind}") for kind in ("dataAssets", "categories", "terms")):
            raise Refusal(400, f"{path} is not empty")
        collection, _, resource_id = path.rpartition("/")
        del self[collection][resource_id]
        if kind_of(collection) == "categories":
            for term in self.get(f"{collection.rpartition('/')[0]}/terms", {}).values():
                if term["parent"] == live["name"]:
                    term["parent"] = live["parent"]
        return {}

    def _checked(self, root, collection, resource):
        check_labels(resource.get("labels") or {})
        for field, most in _LONGEST.items():
            if len((resource.get(field) or "").encode()) > most:
                raise Refusal(400, f"{field} is longer than {most} bytes")
        if len((resource.get("accessApprovalConfig") or {}).get("approverEmails", ())) > 10:
            raise Refusal(400, "there can be at most 10 approvers")
        if kind_of(collection) == "dataProducts" and not resource.get("ownerEmails"):
            raise Refusal(400, "a product needs an owner")
        if kind_of(collection) in _WITH_ETAG:
            resource["etag"] = uuid.uuid4().hex
        else:
            parent = resource["parent"].split("/", 4)[-1]
            if "/terms/" in parent or not f"{parent}/".startswith(collection.rpartition("/")[0]):
                raise Refusal(400, "the parent must be this glossary or one of its categories")
            self.find(parent)
            resource["parent"] = f"{root}/{parent}"
        return {field: value for field, value in resource.items() if value}
