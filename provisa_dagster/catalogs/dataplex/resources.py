"""Products, assets, glossaries, categories and terms, which are all written the same way."""

from collections.abc import Callable

from provisa_dagster.catalogs.dataplex import names
from provisa_dagster.catalogs.dataplex.api import Api
from provisa_dagster.catalogs.dataplex.marks import Marks, merged
from provisa_dagster.catalogs.once import Once
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.transport.failures import Refused

_ID_PARAMETERS = {
    "dataProducts": "dataProductId",
    "dataAssets": "dataAssetId",
    "glossaries": "glossaryId",
    "categories": "categoryId",
    "terms": "termId",
}
_LARGEST_PAGE = 1000
_TRIES = 3

Wanted = Callable[[Body], Body]
"""Our fields of a resource, given what is there now (nothing, if it is new)."""


class Resources:
    """Reads are scarce, so each collection is listed once, and kept current as we write."""

    def __init__(self, api: Api, marks: Marks) -> None:
        self._api = api
        self._marks = marks
        self._root = api.settings.parent
        self.listed = Once(self._list)
        """A collection's resources, by path."""
        self.created: set[str] = set()

    def get(self, path: str) -> Body | None:
        return self._api.find(f"{self._root}/{path}")

    def ensure(self, path: str, wanted: Wanted) -> Body | None:
        """Write what differs, and return the resource; None if it is somebody else's."""
        listed = self.listed(names.collection_of(path))
        live = listed.get(path)
        if live and self._marks.is_ours(live) and not differences(live, wanted):
            return live
        live = live and self.get(path)  # the list may be minutes old
        for tries_left in reversed(range(_TRIES)):
            if live and not self._marks.may_write(live):
                return None
            try:
                written = self._update(path, live, wanted) if live else self._create(path, wanted)
                break
            except Refused as error:  # a 409: it was made, or edited, since we looked
                if error.status != 409 or not tries_left:
                    raise
                live = self.get(path)
        listed[path] = written or self._api.call("GET", f"{self._root}/{path}")
        return listed[path]

    def delete(self, path: str) -> None:
        try:
            self._api.change("DELETE", f"{self._root}/{path}")
        except Refused as error:
            if error.status != 404 or self.get(path):  # what is not found may be an asset's table
                raise
        self.listed.known.get(names.collection_of(path), {}).pop(path, None)

    def list_again(self, collection: str) -> dict[str, Body]:
        self.listed.known.pop(collection, None)
        return self.listed(collection)

    def _list(self, collection: str) -> dict[str, Body]:
        name, field = f"{self._root}/{collection}", names.last(collection)
        found = self._api.pages(name, field, pageSize=_LARGEST_PAGE)
        # Names may come back with the project's number, so only their ids are used.
        return {f"{collection}/{names.last(each['name'])}": each for each in found}

    def _create(self, path: str, wanted: Wanted) -> Body:
        collection = names.collection_of(path)
        chosen_id = {_ID_PARAMETERS[names.last(collection)]: names.last(path)}
        name = f"{self._root}/{collection}"
        created = self._api.change("POST", name, body=wanted({}), **chosen_id)
        self.created.add(path)
        return created

    def _update(self, path: str, live: Body, wanted: Wanted) -> Body:
        if not (changes := differences(live, wanted)):
            return live
        # Required fields go along, in case they are checked. The mask alone says what changes.
        body = {k: live[k] for k in ("etag", "parent") if k in live} | wanted(live) | changes
        name = f"{self._root}/{path}"
        return self._api.change("PATCH", name, body=body, updateMask=",".join(changes))


def differences(live: Body, wanted: Wanted) -> Body:
    fields = dict(wanted(live))
    fields["labels"] = merged(live, fields["labels"])
    fields.pop("resource", None)  # it cannot change
    if "parent" in fields and names.last(fields["parent"]) == names.last(live.get("parent", "")):
        del fields["parent"]
    return {name: value for name, value in fields.items() if live.get(name) != value}
