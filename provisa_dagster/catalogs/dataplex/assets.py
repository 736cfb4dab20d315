"""Writes a product's assets, which Dataplex knows by their BigQuery object."""

from provisa_dagster.catalogs.dataplex import names
from provisa_dagster.catalogs.dataplex.marks import Marks, name_of
from provisa_dagster.catalogs.dataplex.objects import Objects
from provisa_dagster.catalogs.dataplex.resources import Resources
from provisa_dagster.catalogs.protocol import Bindings, Item, Outcome
from provisa_dagster.transport.failures import Refused

_ADVICE = (
    "an asset's BigQuery object must exist in the product's location, and the service account "
    "needs bigquery.tables.get, getIamPolicy and setIamPolicy on it"
)


class Assets:
    """The engine hands it one asset of a product at a time."""

    def __init__(self, resources: Resources, objects: Objects, marks: Marks) -> None:
        self._resources = resources
        self._objects = objects
        self._marks = marks

    def write(self, item: Item, bound: Bindings) -> Outcome:
        resource = f"//{self._objects.path(item.body['object'])}"
        path = self._marks.names.path(item.key)
        present = self._resources.listed(names.collection_of(path))
        # An asset that a steward added, or whose table was renamed, has another id.
        same = next((at for at, each in present.items() if each["resource"] == resource), None)
        for at, each in list(present.items()):
            moved = each["resource"] != resource and (at == path or name_of(each) == item.asset)
            if moved and self._marks.is_ours(each):
                self._resources.delete(at)
        if not same and path in present:
            return Outcome.not_ours(item.key)
        warning = "" if same else self._make_room(names.collection_of(path), item, bound)
        fields = item.body["fields"] | {"resource": resource}
        try:
            written = self._resources.ensure(same or path, lambda _: fields)
        except Refused as error:
            raise Refused(f"{resource} was refused ({error}); {_ADVICE}") from None
        if written is None:
            return Outcome.not_ours(item.key)
        return Outcome(item.key, message=warning, remote_id=same or path)

    def _make_room(self, collection: str, item: Item, bound: Bindings) -> str:
        """Former members are retired last, which is too late when the product is full."""
        present = self._resources.listed(collection)
        if len(present) < names.MOST_ASSETS:
            return ""
        members = (bound[item.needs[0]].body or {})["assetIds"]
        for path, asset in present.items():
            key = names.asset_key(names.collection_of(collection), name_of(asset))
            if (
                self._marks.is_ours(asset)
                and names.last(self._marks.names.path(key)) not in members
            ):
                self._resources.delete(path)
                return f"the product was full, so the former member {name_of(asset)} went first"
        return ""
