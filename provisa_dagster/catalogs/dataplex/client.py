"""Makes a project's data products and glossary equal to the items."""

from collections.abc import Iterator, Sequence

from provisa_dagster.catalogs.dataplex import names, people
from provisa_dagster.catalogs.dataplex.api import Api
from provisa_dagster.catalogs.dataplex.assets import Assets
from provisa_dagster.catalogs.dataplex.holdings import Holdings
from provisa_dagster.catalogs.dataplex.links import Links
from provisa_dagster.catalogs.dataplex.marks import Marks, name_of
from provisa_dagster.catalogs.dataplex.objects import Objects
from provisa_dagster.catalogs.dataplex.reading import Reader
from provisa_dagster.catalogs.dataplex.resources import Resources, differences
from provisa_dagster.catalogs.protocol import (
    Binding,
    Bindings,
    Body,
    Health,
    Item,
    Outcome,
    Reach,
    Skipped,
    Status,
)
from provisa_dagster.catalogs.readback import Readout, Unread
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.transport.failures import CatalogError, Refused

_CONTENTS = {names.PRODUCT: ("dataAssets",), names.GLOSSARY: ("categories", "terms")}


class DataplexClient:
    def __init__(self, api: Api, objects: Objects, marks: Marks) -> None:
        self._api = api
        self._root = api.settings.parent
        self._marks = marks
        self._resources = Resources(api, marks)
        self._assets = Assets(self._resources, objects, marks)
        self._links = Links(api, marks.names, objects, self._resources.created)
        self._reader = Reader(api, objects, self._links, marks)

    def check(self) -> Health:
        try:
            self._api.call("GET", f"{self._root}/{names.PRODUCTS}", pageSize=1)
        except CatalogError as error:
            if error.status not in (400, 404):
                return Health.failed(error)
            remedy = "check `gcp_project`, `gcp_location` and `endpoint`"
            return Health(Reach.UNREACHABLE, f"cannot list {self._root} ({error}); {remedy}")
        return Health()

    def survey(self, items: Sequence[Item]) -> Iterator[Skipped]:
        if term := next((item for item in items if item.kind == names.TERM), None):
            try:
                self._resources.listed(names.collection_of(self._marks.names.glossary))
                self._links.term_entry(term.key)
            except Refused as error:
                yield Skipped(names.GLOSSARY, str(error))
        for asset in (item for item in items if item.kind == names.ASSET):
            try:
                self._links.table_entry(asset.body["object"])
            except Refused as error:
                location = self._api.settings.gcp_location
                yield Skipped(asset.asset, f"cannot find its object in {location}: {error}")

    def owned(self) -> list[Binding]:
        return Holdings(self._resources, self._links, self._marks).all()

    def write(self, items: Sequence[Item], bound: Bindings) -> Iterator[Outcome]:
        for item in items:
            if item.kind == names.LINK:
                yield self._links.write(item)
            elif item.kind == names.ASSET:
                yield self._assets.write(item, bound)
            else:
                yield self._write(item)

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterator[Outcome]:
        for binding in bindings:
            is_link = binding.kind == names.LINK
            yield self._links.retire(binding) if is_link else self._retire(binding)

    def read_back(
        self, snapshot: Snapshot, tables: Sequence[str], bound: Bindings
    ) -> Iterator[Readout | Unread]:
        return (self._reader.read(snapshot.table_named[name], bound) for name in tables)

    def _write(self, item: Item) -> Outcome:
        path, fields = self._marks.names.path(item.key), item.body["fields"]
        owners = item.body.get("owners", [])
        if "parent" in item.body:
            fields = fields | {"parent": f"{self._root}/{item.body['parent']}"}

        def wanted(live: Body) -> Body:
            return people.with_people(fields, owners, live) if owners else dict(fields)

        written = self._resources.ensure(path, wanted)
        if written is None:
            return Outcome.not_ours(item.key)
        warnings = []
        if kept := ", ".join(differences(written, wanted)):
            warnings.append(f"Dataplex took the write, but holds another {kept} than we sent")
        if left := ", ".join(people.not_approving(owners, written)):
            warnings.append(
                f"a product has at most {people.MOST_APPROVERS} approvers, so not {left}"
            )
        return Outcome(item.key, message="; ".join(warnings), remote_id=path)

    def _retire(self, binding: Binding) -> Outcome:
        path = binding.remote_id or self._marks.names.path(binding.key)
        live = self._resources.get(path)
        if live is None:
            return Outcome(binding.key)
        if not self._marks.is_ours(live):
            return Outcome(binding.key, Status.NOT_OURS)
        if binding.kind == names.ASSET and name_of(live) != binding.asset:
            return Outcome(binding.key)  # the same object is a member under another name now
        inside = [
            each.get("resource") or each.get("displayName") or names.last(at)
            for collection in _CONTENTS.get(binding.kind, ())
            for at, each in self._resources.list_again(f"{path}/{collection}").items()
        ]
        if not inside:
            self._resources.delete(path)
            return Outcome(binding.key)
        if binding.kind == names.PRODUCT:
            self._blank(path, live)
        what = ", ".join(inside[:5]) + ", …" * (len(inside) > 5)
        message = f"Dataplex deletes only an empty {binding.kind}, and it still holds {what}"
        return Outcome(binding.key, Status.REFUSED, message)

    def _blank(self, path: str, product: Body) -> None:
        """A product that cannot go should at least stop telling what the model said of it."""
        labels = self._marks.labels(name_of(product)) | people.written(product)
        blank = {"displayName": "Retired", "description": "Retired.", "labels": labels}
        self._resources.ensure(path, lambda _: blank)
