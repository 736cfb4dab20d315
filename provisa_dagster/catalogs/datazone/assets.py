"""The assets that stand for products' members."""

from collections.abc import Iterator, Sequence
from functools import partial

from provisa_dagster.catalogs.datazone import revisions
from provisa_dagster.catalogs.datazone.descriptions import as_locked, columns_in
from provisa_dagster.catalogs.datazone.form_types import FormTypes
from provisa_dagster.catalogs.datazone.kinds import (
    ASSET,
    ASSET_TYPE,
    TABLE_FORM,
    model_name,
    stated,
)
from provisa_dagster.catalogs.datazone.listings import Listings
from provisa_dagster.catalogs.datazone.products import Products
from provisa_dagster.catalogs.datazone.records import Records, outcome_of
from provisa_dagster.catalogs.protocol import Binding, Bindings, Body, Item, Outcome
from provisa_dagster.transport.failures import Refused, Unavailable


class Assets:
    def __init__(
        self, records: Records, types: FormTypes, listings: Listings, products: Products
    ) -> None:
        self._records = records
        self._api = records.api
        self._types = types
        self._listings = listings
        self._products = products

    def write(self, item: Item, bound: Bindings) -> Outcome:
        name, content = item.body["fields"]["name"], item.body["form"]

        def new() -> Body:
            place = {"typeIdentifier": ASSET_TYPE, "owningProjectIdentifier": self._api.project}
            return self._revision(place, name, content) | place

        live, is_new = self._records.obtain(ASSET, item, bound, new)
        warnings = []
        if not is_new:
            if dropped := columns_in(TABLE_FORM.on(live)).keys() - columns_in(content).keys():
                former = ", ".join(sorted(dropped))
                warnings.append(f"DataZone keeps its earlier revisions, which still show {former}")
            if (project := live["owningProjectId"]) != self._api.project:
                warnings.append(f"the project {project} still owns it; retire first to move it")
            live = self._revise(live, name, content, locked="locked" in item.body)
        self._products.offer(model_name(item.key), live)
        # A listing that a steward gave it would go on showing columns that are now withheld.
        is_listed = live.get("listing", {}).get("listingStatus") == "ACTIVE"
        if is_listed and not self._listings.is_current(live["listing"]["listingId"], live):
            self._listings.publish(ASSET, live)
        return Outcome(item.key, message="; ".join(warnings), remote_id=live["id"])

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterator[Outcome]:
        """Those that a product of ours still holds are taken out of it together."""
        stuck: dict[str, Body] = {}

        def history(live: Body | None) -> str:
            if (
                withheld
                and live
                and TABLE_FORM.on(live).get("product") not in self._products.deleted
            ):
                return "DataZone keeps its product's earlier revisions, which still name it"
            return ""

        def first_try(binding: Binding) -> Outcome:
            if live := self._records.ours(ASSET, binding):
                try:
                    self._delete(live)
                except Refused:
                    stuck[binding.key] = live
            return Outcome(binding.key, message=history(live))

        def second_try(key: str) -> Outcome:
            self._force_out(stuck[key], {each["id"] for each in stuck.values()}, withheld)
            return Outcome(key, message=history(stuck[key]))

        for binding in bindings:
            outcome = outcome_of(binding.key, partial(first_try, binding))
            if binding.key not in stuck:
                yield outcome
        yield from (outcome_of(key, partial(second_try, key)) for key in stuck)

    def _force_out(self, live: Body, together: set[str], withheld: bool) -> None:
        form = TABLE_FORM.on(live)
        try:
            self._products.release(form.get("product", ""), together)
            self._delete(live)
        except (Refused, Unavailable) as failure:
            if not withheld:
                raise
            mark = self._records.owner.fields(form["modelName"])
            self._revise(live, "Retired", mark | stated({"product": form.get("product")}))
            left = "its newest revision is emptied, but DataZone keeps the earlier ones"
            raise type(failure)(f"{left} ({failure})") from None

    def _delete(self, live: Body) -> None:
        if listing := live.get("listing"):  # deleting the asset alone would leave this readable
            self._listings.delete(self._listings.withdraw(ASSET, live, listing["listingId"]))
        self._records.delete(ASSET, live["id"])

    def _revise(self, live: Body, name: str, content: Body, *, locked: bool = False) -> Body:
        content = as_locked(content, live) if locked else content
        revision = self._revision(live, name, content)
        if locked and live.get("description"):
            revision["description"] = live["description"]
        if revisions.holds(ASSET, live, revision, content):
            return live
        made = self._api.call("create_asset_revision", identifier=live["id"], **revision)
        return live | {"revision": made["revision"]}

    def _revision(self, live: Body, name: str, content: Body) -> Body:
        revision = revisions.revised(ASSET, live, name, content, self._types.form(TABLE_FORM))
        is_our_type = live["typeIdentifier"] == ASSET_TYPE  # an adopted asset keeps its own
        type_revision = self._types.asset_type() if is_our_type else live["typeRevision"]
        return revision | {"typeRevision": type_revision}
