"""One live product or term of ours, and the edits that both kinds take."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import Self

from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.catalogs.purview.api import BY_US, ENTITY_TYPES, UnifiedApi
from provisa_dagster.catalogs.purview.mapping import DRAFT, EXPIRED, RELATED
from provisa_dagster.transport.failures import CatalogError, Refused, Unavailable

RETIRED = "Retired by Provisa"
"""The name of what could not be deleted."""
_COMPUTED = ("systemData", "additionalProperties", "activeSubscriberCount", "dataQualityScore")

Link = tuple[str, str]
"""The other end's id, and the type of the relationship."""


class Concept:
    def __init__(self, api: UnifiedApi, collection: str, live: Body) -> None:
        self._api = api
        self._collection = collection
        self._path = f"{collection}/{live['id']}"
        self.live = live

    @classmethod
    def read(cls, api: UnifiedApi, collection: str, concept_id: str) -> Self | None:
        live = api.read(f"{collection}/{concept_id}")
        return cls(api, collection, live) if live else None

    @classmethod
    def create(cls, api: UnifiedApi, collection: str, fields: Body) -> Self:
        """As a draft, since nothing is published before it has its links."""
        api.create(collection, _stated(fields) | {"status": DRAFT})
        if created := cls.read(api, collection, fields["id"]):
            return created
        raise Unavailable("the Unified Catalog took it, but does not have it under our id")

    @property
    def status(self) -> str:
        return str(self.live.get("status", DRAFT)).upper()

    def set_status(self, status: str) -> None:
        if self.status != status:
            self._replace({"status": status})

    def revise(self, fields: Body) -> None:
        """A field that is None is removed."""
        if any((self.live.get(name) or None) != (value or None) for name, value in fields.items()):
            self._edit(lambda: self._replace(fields))

    def links(self, collection: str) -> dict[Link, Body]:
        listed = self._api.links(self._path, collection)
        return {(each["entityId"], _relationship(each)): each for each in listed}

    def is_our_link(self, link: Body) -> bool:
        """Whoever made this concept is us."""
        author = (link.get("systemData") or {}).get("createdBy")
        us = (self.live.get("systemData") or {}).get("createdBy")
        return link.get("description") == BY_US or (author is not None and author == us)

    def unlink(self, collection: str, links: Iterable[Body]) -> None:
        if going := list(links):
            self._edit(lambda: self._unlink(collection, going))

    def relink(
        self, collection: str, due: Collection[Link], spared: Collection[Link] = ()
    ) -> dict[Link, str]:
        """Make our links the due ones. Returns those that were not made, each with the reason."""
        held, staying = self.links(collection), {*due, *spared}
        stale = (held[link] for link in held if link not in staying)
        self.unlink(collection, filter(self.is_our_link, stale))
        missing = {link: "" for link in due if link not in held}
        if missing:
            with suppress(_Unlinked):
                self._edit(lambda: self._link(collection, missing))
        return missing

    def remove(self, linked_to: Iterable[str]) -> str:
        """Delete it, or else empty it and expire it. Returns a warning, if any."""
        self.set_status(DRAFT)
        hindrance = ""
        try:
            for collection in linked_to:
                links = self.links(collection).values()
                self._unlink(collection, filter(self.is_our_link, links))
                if not all(map(self.is_our_link, links)):
                    hindrance = "it has links that a steward made"
            if not hindrance:
                self._api.delete(self._path)
                return ""
        except Refused as error:
            hindrance = str(error)
        texts = (name for name in ("name", "description", "businessUse") if name in self.live)
        self._replace(dict.fromkeys(texts, RETIRED) | {"documentation": None, "parentId": None})
        self.set_status(EXPIRED)
        return f"emptied and expired in the Unified Catalog, but not deleted: {hindrance}"

    def _edit(self, change: Callable[[], None]) -> None:
        """Purview may let only a draft be changed. It is one for no longer than it must be."""
        status = self.status
        try:
            change()
            return
        except Refused:
            if status == DRAFT:
                raise
        self.set_status(DRAFT)
        try:
            change()
        except CatalogError:
            with suppress(Refused, Unavailable):
                self.set_status(status)
            raise
        with suppress(Refused):  # as when its last asset went; writing its status tells why
            self.set_status(status)

    def _replace(self, fields: Body) -> None:
        revised = _stated(self.live | {"status": self.status} | fields)
        self._api.replace(self._path, {k: v for k, v in revised.items() if k not in _COMPUTED})
        self.live = revised

    def _unlink(self, collection: str, links: Iterable[Body]) -> None:
        for link in links:
            self._api.unlink(self._path, collection, link)

    def _link(self, collection: str, missing: dict[Link, str]) -> None:
        """Microsoft documents two bodies for a product's links, and one for those of an asset.

        So the result is read back, and what is still missing is asked for from its other end.
        """
        for backwards in (False, True):
            for other, relationship in missing:
                ends = (self._path, collection, other)
                if backwards:
                    ends = (f"{collection}/{other}", self._collection, self.live["id"])
                try:
                    self._api.link(*ends, relationship)
                    missing[other, relationship] = f"its {ENTITY_TYPES[collection]} links lack it"
                except Refused as error:
                    missing[other, relationship] = str(error)
            for link in self.links(collection):
                missing.pop(link, None)
            if not missing:
                return
        raise _Unlinked("some links were not made")


class _Unlinked(Refused):
    pass


def with_owners(live: Body, owners: list[str]) -> Body:
    """Its `contacts`, in which our owners are these and a steward's stay."""
    contacts = live.get("contacts") or {}
    held = contacts.get("owner") or []
    kept = [each for each in held if each["id"] in owners or each.get("description") != BY_US]
    present = {each["id"] for each in kept}
    due = kept + [{"id": each, "description": BY_US} for each in owners if each not in present]
    return contacts if due == held else contacts | {"owner": due}


def _relationship(link: Body) -> str:
    return str(link.get("relationshipType") or RELATED).capitalize()


def _stated(fields: Body) -> Body:
    return {name: value for name, value in fields.items() if value is not None}
