"""Authorizes a product's views on a dataset that they read. Without it, subscribers get no rows."""

from provisa_dagster.catalogs.analytics_hub.api import Api
from provisa_dagster.catalogs.analytics_hub.datasets import Datasets
from provisa_dagster.catalogs.analytics_hub.home import Home
from provisa_dagster.catalogs.analytics_hub.names import Dataset, named_by
from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome, Status
from provisa_dagster.catalogs.warehouse.landed import not_landed

# An earlier version cannot read or write back the entries that have conditions.
_POLICY_VERSION = 3


class Access:
    def __init__(self, api: Api, home: Home, datasets: Datasets) -> None:
        self._api = api
        self._home = home
        self._datasets = datasets
        self._cut_off: set[tuple[Dataset, Dataset]] = set()

    def write(self, item: Item, last: Binding) -> Outcome:
        dataset, source = self._ends(item.key)
        if why := self._why_not(dataset, source):
            return Outcome(item.key, Status.REFUSED, why)
        if (live := self._read(source)) is None:
            return not_landed(item.key, str(source))
        if dataset in self._datasets.created:  # an entry for an earlier namesake is void
            live = self._set(dataset, source, live, granted=False)
        self._set(dataset, source, live, granted=True)
        return Outcome(item.key, message=self._gap_behind(source) if item.body["exports"] else "")

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        dataset, source = self._ends(binding.key)
        if (live := self._api.find(dataset.path)) and not self._home.owns(live):
            return Outcome(binding.key, Status.NOT_OURS)
        self._revoke(dataset, source)
        return Outcome(binding.key)

    def cut_off(self, dataset: Dataset, source: Dataset) -> None:
        """For the rest of this publish, since a view there shows too much and will not go."""
        self._cut_off.add((dataset, source))
        self._revoke(dataset, source)

    def authorized_on(self, source: Dataset) -> list[Body]:
        """References to the datasets whose views may read it."""
        return list(filter(None, map(_grantee, (self._read(source) or {}).get("access", ()))))

    def _why_not(self, dataset: Dataset, source: Dataset) -> str | None:
        if (dataset, source) in self._cut_off:
            return f"its views may not read {source} until the one that shows too much is gone"
        contents = self._api.contents(dataset)
        if strangers := [name for name, each in contents.items() if not self._home.owns(each)]:
            what = f"a listing shares all of {dataset}, which also holds {', '.join(strangers)}"
            return f"{what}; move out what we did not publish"
        return None if contents else "not listed: none of its views could be made"

    def _gap_behind(self, exports: Dataset) -> str:
        """The engine's export views need authorizing in turn, and that is not ours to do."""
        replicas = exports._replace(id=f"{exports.id.removesuffix('_export')}_replicas")
        for entry in (self._read(replicas) or {}).get("access", ()):
            if exports.reference.items() <= (entry.get("view") or _grantee(entry)).items():
                return ""
        return f"subscribers get no rows until {exports} is an authorized dataset of {replicas}"

    def _revoke(self, dataset: Dataset, source: Dataset) -> None:
        if live := self._read(source):
            self._set(dataset, source, live, granted=False)

    def _set(self, dataset: Dataset, source: Dataset, live: Body, *, granted: bool) -> Body:
        def change(now: Body) -> Body:
            entries = now.get("access", [])
            others = [each for each in entries if _grantee(each) != dataset.reference]
            if granted == (others != entries):
                return {}
            ours = {"dataset": {"dataset": dataset.reference, "targetTypes": ["VIEWS"]}}
            return {"access": [*others, ours] if granted else others}

        return self._api.converge(
            source.path, live, change, accessPolicyVersion=_POLICY_VERSION, updateMode="UPDATE_ACL"
        )

    def _read(self, source: Dataset) -> Body | None:
        return self._api.find(source.path, accessPolicyVersion=_POLICY_VERSION)

    def _ends(self, key: str) -> tuple[Dataset, Dataset]:
        dataset_id, *source = named_by(key)
        return self._home.dataset(dataset_id), Dataset(*source)


def _grantee(entry: Body) -> Body:
    return dict(entry.get("dataset", {}).get("dataset", {}))
