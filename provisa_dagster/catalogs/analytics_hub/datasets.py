"""A product's dataset."""

from provisa_dagster.catalogs.analytics_hub.api import Google
from provisa_dagster.catalogs.analytics_hub.home import Home, fact
from provisa_dagster.catalogs.analytics_hub.names import Dataset, named_by
from provisa_dagster.catalogs.analytics_hub.patches import NO_NOTES, not_held, noting
from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome, Status


class Datasets:
    def __init__(self, google: Google, home: Home) -> None:
        self._api = google.bigquery
        self._account = google.account
        self._home = home
        self.created: set[Dataset] = set()

    def write(self, item: Item, last: Binding) -> Outcome:
        dataset, notes = self._home.dataset(*named_by(item.key)), item.body["notes"]
        live = self._api.find(dataset.path) or self._create(dataset, item.asset)
        if not self._home.owns(live):  # whoever can read it, or lists it, would get our rows
            why = f"the dataset {dataset} is not ours, and even `adopt` takes no dataset over"
            return Outcome(item.key, Status.NOT_OURS, f"{why}; choose another `namespace`")
        if (holder := fact(live, "product")) != item.asset:
            why = f"the dataset {dataset} was made for the product {holder}"
            return Outcome(item.key, Status.REFUSED, f"{why}; publish again once that is retired")
        written = self._note(dataset, live, notes, last.body and last.body.get("notes"))
        return Outcome(item.key, message="; ".join(not_held(written, notes)))

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        dataset = self._home.dataset(*named_by(binding.key))
        live = self._api.find(dataset.path)
        if live and not self._home.owns(live):
            return Outcome(binding.key, Status.NOT_OURS)
        if live and self._api.contents(dataset):
            blank = NO_NOTES | {"labels": self._home.mark(product=fact(live, "product"))}
            self._note(dataset, live, blank, {"description": live.get("description", "")})
            why = f"the dataset {dataset} is not empty, so it stays, without our text"
            return Outcome(binding.key, message=why)
        if live:
            self._api.delete(dataset.path)
        return Outcome(binding.key)

    def _create(self, dataset: Dataset, product: str) -> Body:
        # With no `access`, BigQuery would let all of the project's viewers and editors in.
        owners = ({"specialGroup": "projectOwners"}, {"userByEmail": self._account})
        body = {
            "datasetReference": dataset.reference,
            "location": self._home.location,
            "labels": self._home.mark(product=product),
            "access": [{"role": "OWNER", **owner} for owner in owners],
        }
        self.created.add(dataset)
        return self._api.create(f"projects/{dataset.project}/datasets", dataset.path, body)

    def _note(self, dataset: Dataset, live: Body, notes: Body, last: Body | None) -> Body:
        return self._api.converge(
            dataset.path, live, lambda now: noting(now, notes, last), updateMode="UPDATE_METADATA"
        )
