"""Data products: their members, their revisions and their listings."""

import json
import threading
from collections.abc import Collection
from functools import partial

from provisa_dagster.catalogs.datazone import revisions
from provisa_dagster.catalogs.datazone.api import DENIED
from provisa_dagster.catalogs.datazone.form_types import FormTypes
from provisa_dagster.catalogs.datazone.kinds import (
    ASSET,
    PRODUCT,
    PRODUCT_FORM,
    as_text,
    model_name,
    stated,
)
from provisa_dagster.catalogs.datazone.listings import Listings
from provisa_dagster.catalogs.datazone.records import Records
from provisa_dagster.catalogs.polling import StillRunning, follow
from provisa_dagster.catalogs.protocol import Binding, Bindings, Body, Item, Outcome
from provisa_dagster.transport.failures import Refused

_FAILED = "CREATE_FAILED"


def members_of(product: Body) -> dict[str, str]:
    """The ids of the assets that we put in it, by table. Its other items are a steward's."""
    try:
        return dict(json.loads(PRODUCT_FORM.on(product).get("members", "{}")))
    except (ValueError, TypeError):  # a steward typed over it, and the next revision mends it
        return {}


def _listing_id(binding: Binding | None) -> str:
    return ((binding and binding.remote_id) or "").partition("/")[2]


def _pinned(record: Body) -> dict[str, str | None]:
    return {each["identifier"]: each.get("revision") for each in record.get("items", ())}


class Products:
    def __init__(self, records: Records, types: FormTypes, listings: Listings) -> None:
        self._records = records
        self._api = records.api
        self._types = types
        self._listings = listings
        self._releasing = threading.Lock()
        self._assets: dict[str, Body] = {}
        self.deleted: set[str] = set()
        """The model's ids of those that this publish deleted."""

    def offer(self, table: str, asset: Body) -> None:
        """Note the revision that a member's asset has now."""
        self._assets[table] = {"identifier": asset["id"], "revision": asset["revision"]}

    def write(self, item: Item, bound: Bindings) -> Outcome:
        def new() -> Body:
            return self._wanted(item, {})[0] | {"owningProjectIdentifier": self._api.project}

        live, is_new = self._records.obtain(PRODUCT, item, bound, new)
        live = self._settled(live, must_succeed=is_new)
        revision, content = self._wanted(item, live)
        same = revisions.holds(PRODUCT, live, revision, content) and live["status"] != _FAILED
        if not is_new and not (same and _pinned(live) == _pinned(revision)):
            live, is_new = self._revise(live, revision), True
        listing_id = _listing_id(bound.get(item.key))
        if is_new or not self._listings.is_current(listing_id, live):
            listing_id = self._publish(live, None if is_new else revision)
        held = json.loads(content["members"])
        missing = ", ".join(name for name in item.body["members"] if name not in held)
        warning = missing and f"published without {missing}, which DataZone did not take"
        return Outcome(item.key, message=warning, remote_id=f"{live['id']}/{listing_id}")

    def retire(self, binding: Binding) -> Outcome:
        if live := self._records.ours(PRODUCT, binding):
            listing_id = self._listings.withdraw(PRODUCT, live, _listing_id(binding))
            try:
                self._listings.delete(listing_id)
                self._records.delete(PRODUCT, live["id"])
            except Refused as refusal:
                mark = self._records.owner.fields(model_name(binding.key))
                if PRODUCT_FORM.on(live) != mark:
                    self._revise(live, self._revision(live, f"Retired {live['id']}", mark, {}))
                raise Refused(
                    f"it is unpublished and emptied, but cannot be deleted ({refusal}); "
                    "if it has subscribers, revoke them in DataZone"
                ) from None
            self.deleted.add(model_name(binding.key))
        return Outcome(binding.key)

    def release(self, product_id: str, asset_ids: Collection[str]) -> None:
        """Take these assets out of our product and its listing, so that they can be deleted."""
        with self._releasing:
            live = self._records.get(PRODUCT, self._records.index(PRODUCT).ours.get(product_id))
            if not live or self._records.owner.name_on(PRODUCT, live) != product_id:
                return
            items = [each for each in live.get("items", ()) if each["identifier"] not in asset_ids]
            if items == live.get("items", []):
                return
            members = {name: at for name, at in members_of(live).items() if at not in asset_ids}
            content = PRODUCT_FORM.on(live) | {"members": as_text(members)}
            revision = self._revision(live | {"items": items}, live["name"], content, members)
            listed = False
            try:
                live = self._revise(live, revision)
                listed = bool(items and self._listings.publish(PRODUCT, live))
            finally:
                if not listed:  # the old listing would go on showing them
                    self._listings.withdraw(PRODUCT, live)

    def _wanted(self, item: Item, live: Body) -> tuple[Body, Body]:
        """The revision and our form in it. A member whose write failed stays as it was."""
        before, present = members_of(live), _pinned(live)
        members = {
            name: self._assets[name]["identifier"] if name in self._assets else before[name]
            for name in item.body["members"]
            if name in self._assets or before.get(name) in present
        }
        if not members and not live:
            raise Refused("none of its members could be published")
        content = item.body["form"] | {"members": as_text(members)}
        return self._revision(live, item.body["fields"]["name"], content, members), content

    def _revision(self, live: Body, name: str, content: Body, members: dict[str, str]) -> Body:
        former = set(members_of(live).values()) - set(members.values())
        items = {e["identifier"]: e for e in live.get("items", ()) if e["identifier"] not in former}
        for table, asset_id in members.items():
            held = items.get(asset_id, {"itemType": "ASSET", "identifier": asset_id})
            items[asset_id] = held | self._assets.get(table, {})
        revision = revisions.revised(PRODUCT, live, name, content, self._types.form(PRODUCT_FORM))
        return revision | stated({"items": [stated(each) for each in items.values()]})

    def _revise(self, live: Body, revision: Body) -> Body:
        create = partial(self._api.call, "create_data_product_revision", identifier=live["id"])
        try:
            made = create(**revision)
        except Refused as refusal:
            if refusal.status != 404:
                raise
            # A product goes on naming an asset that somebody deleted, but a new revision may not.
            items = revision.get("items", ())
            present = [each for each in items if self._records.get(ASSET, each["identifier"])]
            made = create(**stated(revision | {"items": present}))
        return self._settled(made, must_succeed=True)

    def _settled(self, product: Body, *, must_succeed: bool) -> Body:
        def ended() -> Body | None:
            now = self._records.get(PRODUCT, product["id"])
            is_stale = now is None or int(now["revision"]) < int(product["revision"])
            return None if is_stale or (now and now["status"] == "CREATING") else now

        if product["status"] == "CREATING":
            product = follow(ended, what="its creation", seconds=self._api.settings.timeout_seconds)
        if must_succeed and product["status"] == _FAILED:
            raise Refused(f"DataZone took the product, but its status became {_FAILED}")
        return product

    def _publish(self, live: Body, again: Body | None) -> str:
        """A revision that once failed to be listed fails for ever, so `again` makes a new one."""
        try:
            return self._listings.publish(PRODUCT, live)
        except (Refused, StillRunning) as failure:
            if again is None or failure.status == DENIED:
                raise
            return self._listings.publish(PRODUCT, self._revise(live, again))
