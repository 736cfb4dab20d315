"""Publishes and withdraws listings, and follows each change to its end."""

from provisa_dagster.catalogs.datazone.api import DENIED, Api
from provisa_dagster.catalogs.datazone.kinds import Kind
from provisa_dagster.catalogs.polling import follow
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.transport.failures import Refused


def _shows(listing: Body, record: Body) -> bool:
    shown: Body = next(iter(listing.get("item", {}).values()), {})
    held = [(shown.get(f"{of}Id"), shown.get(f"{of}Revision")) for of in ("asset", "dataProduct")]
    return listing.get("status") == "ACTIVE" and (record["id"], record["revision"]) in held


class Listings:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._seconds = api.settings.timeout_seconds

    def is_current(self, listing_id: str, record: Body) -> bool:
        return bool(listing_id) and _shows(self._get(listing_id), record)

    def publish(self, kind: Kind, record: Body) -> str:
        """The listing's id, once consumers find this revision."""
        change = self._change(kind, record, "PUBLISH", entityRevision=record["revision"])

        def listed() -> str | None:
            listing = self._get(change["listingId"])
            is_this_change = listing.get("listingRevision") == change["listingRevision"]
            if is_this_change and listing.get("status") == "INACTIVE":
                raise Refused(
                    "DataZone took it but left its listing INACTIVE; publish it in the "
                    "portal to see why, which may be one of the domain's metadata rules"
                )
            return change["listingId"] if _shows(listing, record) else None

        return follow(listed, what="the publishing of its listing", seconds=self._seconds)

    def withdraw(self, kind: Kind, record: Body, listing_id: str = "") -> str:
        """Unpublish. The answer is the listing's id, if it has a listing."""
        if listing_id and self._get(listing_id).get("status") == "INACTIVE":
            return listing_id
        try:
            listing_id = str(self._change(kind, record, "UNPUBLISH")["listingId"])
        except Refused as refusal:
            # No error code says "it is not published", so see for ourselves.
            if refusal.status == DENIED or self._is_listed(record, listing_id):
                raise
            return ""

        def ended() -> bool | None:
            return self._get(listing_id).get("status", "INACTIVE") == "INACTIVE" or None

        follow(ended, what="the unpublishing of its listing", seconds=self._seconds)
        return listing_id

    def delete(self, listing_id: str) -> None:
        """DataZone refuses while it has subscribers, whom we never revoke."""
        if listing_id:
            self._api.get("delete_listing", identifier=listing_id)

    def _is_listed(self, record: Body, listing_id: str) -> bool:
        if not listing_id:
            hits = self._api.found("search_listings", searchText=record["name"])
            listing_id = next((h["listingId"] for h in hits if h["entityId"] == record["id"]), "")
        return bool(listing_id) and self._get(listing_id).get("status", "INACTIVE") != "INACTIVE"

    def _get(self, listing_id: str) -> Body:
        return self._api.get("get_listing", identifier=listing_id) or {}

    def _change(self, kind: Kind, record: Body, action: str, **more: str) -> Body:
        entity = {"entityType": kind.noun.upper(), "entityIdentifier": record["id"]}
        return self._api.call("create_listing_change_set", action=action, **entity, **more)
