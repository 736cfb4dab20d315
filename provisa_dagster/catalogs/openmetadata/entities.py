"""Writes the entities that are marked in their description, which tables are not."""

from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.api import Api
from provisa_dagster.catalogs.openmetadata.directory import Directory
from provisa_dagster.catalogs.openmetadata.marks import Claims, Owner, claims_in
from provisa_dagster.catalogs.openmetadata.owners import merged_owners
from provisa_dagster.catalogs.openmetadata.patches import Labeller, reference, references
from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome
from provisa_dagster.transport.failures import Refused

CONTAINERS = (names.SERVICE, names.DATABASE, names.SCHEMA)
_ROLE = "provisaRole"


class Entities:
    def __init__(self, api: Api, directory: Directory, owner: Owner, naming: names.Naming) -> None:
        self._api = api
        self._directory = directory
        self._owner = owner
        self._naming = naming

    def write(self, item: Item, binding: Binding | None) -> Outcome:
        live = self._directory.find(item.key)
        if live and not self._owner.owns(live, binding) and not self._owner.adopts:
            if item.kind in CONTAINERS and not claims_in(live) and not live.get("deleted"):
                note = f"we did not create this {item.kind}, so it is used as it is"
                return Outcome(item.key, message=note)
            return Outcome.not_ours(item.key)
        if item.kind == names.TERM:
            self._api.declare("glossaryTerm", {_ROLE: "Class, property or concept."})
        notes: dict[str, None] = {}
        if live is None:
            live = self._api.create(item.kind, self._request(item, notes))
        else:
            live = self._api.restore(item.kind, live) if live.get("deleted") else live
            live = self._api.update(item.kind, live, lambda now: self._wanted(item, now, notes))
        self._directory.remember(item.key, live)
        return Outcome(item.key, message="; ".join(notes), remote_id=live["id"])

    def _request(self, item: Item, notes: dict[str, None]) -> Body:
        """A create request names by FQN what an entity holds as a reference."""
        request = {"name": item.body["name"], **item.body["create"]}
        request |= self._wanted(item, {}, notes)
        if "domains" in request:
            request["domains"] = [names.fqn_in(item.body["domain"])]
        if "parent" in request and item.kind == names.TERM:
            request["parent"] = self._needed(item.needs[0])["fullyQualifiedName"]
        return dict(request)

    def _wanted(self, item: Item, live: Body, notes: dict[str, None]) -> Body:
        body = item.body
        before = claims_in(live) if self._owner.marked(live) else {}
        claims: Claims = {"for": body["of"]}
        wanted = {"displayName": body["displayName"]} if "displayName" in body else {}
        if "labels" in body:
            found = filter(None, map(self._directory.ours, body["labels"]))
            labels = [tag["fullyQualifiedName"] for tag in found]
            labeller = Labeller(self._naming, self._api.account)
            wanted["tags"] = labeller.merged(live.get("tags"), labels)
        if "owners" in body:
            claimed = before.get("owner", [])
            merged = merged_owners(body["owners"], live, claimed, self._directory.user)
            wanted["owners"], claims["owner"] = merged.owners, merged.claimed
            notes.update(dict.fromkeys(merged.notes))
        if "domain" in body:
            domain = reference(self._needed(body["domain"]), "domain")
            wanted["domains"] = references(live.get("domains"), [domain])
        if item.kind == names.TERM:
            synonyms = live.get("synonyms") or []
            theirs = [each for each in synonyms if each not in before.get("synonym", ())]
            claims["synonym"] = [each for each in body["synonyms"] if each not in theirs]
            claims["related"] = before.get("related", [])
            if set(synonyms) != {*theirs, *claims["synonym"]}:
                wanted["synonyms"] = [*theirs, *claims["synonym"]]
            parent = self._needed(item.needs[0])
            if (live.get("parent") or {}).get("id") != parent["id"]:
                wanted["parent"] = reference(parent, "glossaryTerm")
            wanted["extension"] = {_ROLE: body["role"]}
        return wanted | {"description": self._owner.describe(live, body["text"], claims)}

    def _needed(self, key: str) -> Body:
        if (live := self._directory.find(key)) is None:
            raise Refused(f"its {names.kind_in(key)} {names.fqn_in(key)} is not in the catalog")
        return live
