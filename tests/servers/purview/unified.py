"""The fake's Unified Catalog: the API's schema, and the rules that the portal documents."""

import uuid
from dataclasses import dataclass, field
from urllib.parse import urlencode

from tests.make_model import DOMAINS
from tests.servers.fake import OBSERVER, Refusal, Response, route
from tests.servers.purview.entra import CLIENT, user_id

CATALOG = "/datagovernance/catalog"
VERSION = "2026-03-20-preview"
ENTITY_TYPES = {"dataAssets": "DATAASSET", "dataProducts": "DATAPRODUCT", "terms": "TERM"}
_PAGE = 5
_MOST_TERM_LINKS = 100
_SHARED = {"id", "name", "domain", "status", "description", "contacts", "managedAttributes"}
_FIELDS = {
    "terms": _SHARED | {"parentId", "acronyms", "resources"},
    "dataProducts": _SHARED
    | {"type", "businessUse", "updateFrequency", "documentation", "termsOfUse"}
    | {"audience", "endorsed", "sensitivityLabel"},
}
_REQUIRED = {
    "terms": ("id", "name", "domain", "status", "description"),
    "dataProducts": ("id", "name", "domain", "type", "description", "businessUse", "contacts"),
}
_ENUMS = {
    "status": ("DRAFT", "PUBLISHED", "EXPIRED"),
    "type": ("Analytical", "Operational", "Master", "Reference", "TransactionalDataset"),
    "updateFrequency": ("Hourly", "Daily", "Weekly", "Monthly", "Quarterly", "Yearly"),
}
_LONGEST = {"name": 256, "description": 10_000, "businessUse": 10_000}


def domain_id(name):
    return str(uuid.uuid5(uuid.NAMESPACE_DNS, name))


@dataclass
class Holdings:
    things: dict = field(default_factory=lambda: {name: {} for name in ENTITY_TYPES})
    links: dict = field(default_factory=dict)
    """By id, then by the other end's id and the link's type. Both ends list a link."""


def require(condition, message, status=400):
    if not condition:
        raise Refusal(status, message)


def _is_uuid(text):
    try:
        return str(uuid.UUID(text)) == text
    except (ValueError, TypeError):
        return False


def _author(request):
    is_steward = request.headers["User-Agent"] == OBSERVER
    return {"createdBy": user_id("a steward" if is_steward else CLIENT)}


class UnifiedRoutes:
    def __init__(self, **options):
        super().__init__(**options)
        names = [*DOMAINS, "merchandise"]
        self.domains = [{"id": domain_id(name), "name": name.title()} for name in names]
        self.has_access_policies = True
        self.takes_flat_product_links = True
        self.links_terms_to_assets = True

    @route("GET", CATALOG + "/businessdomains")
    def list_domains(self, request):
        return self._paged(request, self.domains)

    @route("POST", CATALOG + "/dataAssets/query")
    def query_assets(self, request):
        query = request.json()
        asked = set(query["sourceAssetIds"])
        found = [
            each
            for each in self._all("dataAssets").values()
            if each["source"]["assetId"] in asked
            and (query.get("includingOrphans") or self._links(each["id"]))
        ]
        return self._paged(request, found)

    @route("POST", CATALOG + "/dataAssets")
    def register_asset(self, request):
        source = request.json()["source"]
        entity = self.state.entities.get(source["assetId"])
        require(entity and entity.active, "the Data Map has no such asset")
        name = entity.attributes["name"]
        require(not self.faults.refuses(f"register {name}"), "the asset is not accepted")
        asset = {"id": str(uuid.uuid4()), "name": name, "source": source | {"fqn": entity.name}}
        self._all("dataAssets")[asset["id"]] = asset
        return Response(201, asset)

    @route("GET", CATALOG + "/{collection}")
    def list_things(self, request, collection):
        return self._paged(request, list(self._all(collection).values()))

    @route("POST", CATALOG + "/{collection}")
    def create_thing(self, request, collection):
        sent = self._checked(collection, request.json())
        require(sent["id"] not in self._all(collection), "the id is taken", 409)
        self._all(collection)[sent["id"]] = sent | {"systemData": _author(request)}
        return Response(201, self._all(collection)[sent["id"]])

    @route("GET", CATALOG + "/{collection}/{thing}")
    def thing(self, request, collection, thing):
        require(thing in self._all(collection), "not found", 404)
        return self._all(collection)[thing]

    @route("PUT", CATALOG + "/{collection}/{thing}")
    def replace_thing(self, request, collection, thing):
        held, sent = self.thing(request, collection, thing), request.json()
        sent = self._checked(collection, {k: v for k, v in sent.items() if k != "systemData"})
        sent["systemData"] = held["systemData"]
        if sent | {"status": held["status"]} != held:
            self._require_draft(held)
        self._all(collection)[thing] = sent
        return sent

    @route("DELETE", CATALOG + "/{collection}/{thing}")
    def delete_thing(self, request, collection, thing):
        self._require_draft(self.thing(request, collection, thing))
        require(not self._links(thing), "remove its links first")
        children = (each.get("parentId") == thing for each in self._all("terms").values())
        require(not any(children), "it has child terms")
        del self._all(collection)[thing]
        return Response(204)

    @route("GET", CATALOG + "/{collection}/{thing}/relationships")
    def list_links(self, request, collection, thing):
        self.thing(request, collection, thing)
        ends = self._all(self._other(request))
        found = [
            link | {"entityId": other, "relationshipType": kind}
            for (other, kind), link in self._links(thing).items()
            if other in ends
        ]
        return self._paged(request, found)

    @route("POST", CATALOG + "/{collection}/{thing}/relationships")
    def link(self, request, collection, thing):
        sent, other_collection = request.json(), self._other(request)
        require(collection != "dataProducts" or self.takes_flat_product_links, "invalid body")
        require(sent.keys() <= {"entityId", "relationshipType", "description"}, "invalid body")
        other, kind = sent["entityId"], sent["relationshipType"]
        require(kind in ("Related", "Synonym"), "invalid relationshipType")
        ends = self.thing(request, collection, thing), self.thing(request, other_collection, other)
        self._require_draft(ends[collection == "dataAssets"])
        if {collection, other_collection} == {"terms", "dataAssets"}:
            require(self.links_terms_to_assets, "asset curation is not enabled")
        require(collection != "terms" or len(self._links(thing)) < _MOST_TERM_LINKS, "too many")
        require((other, kind) not in self._links(thing), "the link exists", 409)
        link = {"description": sent.get("description"), "systemData": _author(request)}
        self._links(thing)[other, kind] = self._links(other)[thing, kind] = link
        return sent

    @route("DELETE", CATALOG + "/{collection}/{thing}/relationships")
    def unlink(self, request, collection, thing):
        self._require_draft(self.thing(request, collection, thing))
        other, kind = request.query["entityId"], request.query.get("relationshipType", "Related")
        require((other, kind) in self._links(thing), "no such link", 404)
        del self._links(thing)[other, kind], self._links(other)[thing, kind]
        return Response(204)

    def _all(self, collection):
        require(collection in ENTITY_TYPES, "no such route", 404)
        return self.state.unified.things[collection]

    def _links(self, thing):
        return self.state.unified.links.setdefault(thing, {})

    def _other(self, request):
        named = [c for c, name in ENTITY_TYPES.items() if name == request.query.get("entityType")]
        require(named, "invalid entityType")
        return named[0]

    def _require_draft(self, held):
        require(held.get("status", "DRAFT") == "DRAFT", "only a draft can be changed")

    def _checked(self, collection, sent):
        require(sent.keys() <= _FIELDS[collection], f"unknown: {sent.keys() - _FIELDS[collection]}")
        require(None not in sent.values(), "null is not allowed")
        for name in _REQUIRED[collection]:
            require(sent.get(name), f"{name} is required")
        for name in sent.keys() & _ENUMS.keys():
            require(sent[name] in _ENUMS[name], f"invalid {name}")
        for name, longest in _LONGEST.items():
            require(len(sent.get(name, "")) <= longest, f"{name} is too long")
        owners = [each["id"] for each in sent.get("contacts", {}).get("owner", ())]
        require(all(map(_is_uuid, [sent["id"], *owners])), "an id is not a UUID")
        require(any(each["id"] == sent["domain"] for each in self.domains), "no such domain")
        if "parentId" in sent:
            parent = self._all("terms").get(sent["parentId"], {})
            require(parent.get("domain") == sent["domain"], "the parent must be in the same domain")
        if collection == "dataProducts" and sent["status"] == "PUBLISHED":
            require(self._links(sent["id"]), "a product without assets cannot be published")
            require(self.has_access_policies, "the product has no access policy")
        return sent

    def _paged(self, request, things):
        skip = int(request.query.get("$skipToken", 0))
        page = {"value": things[skip : skip + _PAGE]}
        if skip + _PAGE < len(things):
            query = urlencode(request.query | {"$skipToken": skip + _PAGE})
            page["nextLink"] = f"{self.url}{request.path}?{query}"
        return page
