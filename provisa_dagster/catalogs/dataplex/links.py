"""Entry links, and the entries that they join, which Dataplex makes in its own time."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from provisa_dagster.catalogs.dataplex import names
from provisa_dagster.catalogs.dataplex.api import Api
from provisa_dagster.catalogs.dataplex.glossary_items import DEFINITION
from provisa_dagster.catalogs.dataplex.objects import Objects
from provisa_dagster.catalogs.once import Once, Value
from provisa_dagster.catalogs.polling import StillRunning, follow
from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome
from provisa_dagster.transport.failures import Refused, Unavailable

_TYPES = "projects/dataplex-types/locations/global/entryLinkTypes"
# While an entry is being made, Dataplex answers with either.
_NOT_YET = (403, 404)


class Links:
    def __init__(self, api: Api, naming: names.Names, objects: Objects, new: set[str]) -> None:
        """`new` grows by the path of each term that this publish creates, and which has no link."""
        self._api = api
        self._names = naming
        self._objects = objects
        self._new = new
        self._settings = api.settings
        self._number = Once(api.project_number)
        self._entry = Once(self._look_up)
        self._deadline: float | None = None
        self.of_term = Once(self._links_of)
        """By a term's key: its links, anybody's, both by id and by what each joins."""

    def is_ours(self, link: Body) -> bool:
        return names.last(link["name"]).startswith(self._names.link_prefix)

    def write(self, item: Item) -> Outcome:
        what = f"no {item.body['type']} link to the term {item.body['terms'][-1]}"
        try:
            return Outcome(item.key, remote_id=self._ensure(item))
        except (Refused, Unavailable) as error:
            raise type(error)(f"{what}: {error}") from None

    def retire(self, binding: Binding) -> Outcome:
        link_id = names.name_in(binding.key)
        known = [binding.remote_id] if binding.remote_id else []
        for name in known or self._named(link_id, binding.needs[0]):
            self._api.find(name, "DELETE")
        return Outcome(binding.key)

    def term_entry(self, term_key: str) -> str:
        number = self._number(self._settings.gcp_project)
        root = f"projects/{number}/locations/{self._settings.gcp_location}"
        return f"{root}/entryGroups/@dataplex/entries/{root}/{self._names.path(term_key)}"

    def table_entry(self, stored: Body) -> str:
        """As Dataplex spells it, which is with the number of the table's project."""
        root = f"projects/{self._objects.project(stored)}/locations/{self._settings.gcp_location}"
        return self._entry(f"{root}/entryGroups/@bigquery/entries/{self._objects.path(stored)}")

    def _ensure(self, item: Item) -> str | None:
        """The name of our link; None where a steward's already says the same."""
        body, link_id = item.body, names.name_in(item.key)
        ends = [(self._names.path(key), "") for key in item.needs]
        if body["type"] == DEFINITION:
            ends.append((self._objects.path(body["object"]), body["path"]))
        present = self._patiently(lambda: self.of_term(item.needs[0]), "the term")
        if same := present.get(_joining(body["type"], ends)):
            if names.last(same["name"]) == link_id:
                return str(same["name"])
            if not self.is_ours(same):
                return None
            self._api.find(same["name"], "DELETE")  # it is from before its table was renamed
        references = self._references(item)
        collection = f"{references[0]['name'].partition('/entries/')[0]}/entryLinks"
        if moved := present.get(link_id):
            self._api.find(moved["name"], "DELETE")
        link = {"entryLinkType": f"{_TYPES}/{body['type']}", "entryReferences": references}
        self._patiently(lambda: self._create(collection, link_id, link), "the term or the column")
        return f"{collection}/{link_id}"

    def _references(self, item: Item) -> list[Body]:
        terms = [self.term_entry(key) for key in item.needs]
        if item.body["type"] != DEFINITION:
            return [{"name": term, "type": "UNSPECIFIED"} for term in terms]
        stored, path = item.body["object"], item.body["path"]
        table = self._patiently(lambda: self.table_entry(stored), self._objects.path(stored))
        source = {"name": table, "type": "SOURCE"} | ({"path": path} if path else {})
        return [source, {"name": terms[0], "type": "TARGET"}]

    def _create(self, collection: str, link_id: str, link: Body) -> Body:
        try:
            return self._api.call("POST", collection, body=link, entryLinkId=link_id)
        except Refused as error:
            made = error.status == 409 and self._api.find(f"{collection}/{link_id}")
            if not made:
                raise
            return made

    def _named(self, link_id: str, term_key: str) -> list[str]:
        link = self.of_term(term_key).get(link_id)
        return [link["name"]] if link else []

    def _look_up(self, entry: str) -> str:
        name = f"{self._settings.parent}:lookupEntry"
        return str(self._api.call("GET", name, entry=entry, view="BASIC")["name"])

    def _links_of(self, term_key: str) -> dict[str, Body]:
        if self._names.path(term_key) in self._new:
            return {}
        name, entry = f"{self._settings.parent}:lookupEntryLinks", self.term_entry(term_key)
        try:
            links = list(self._api.pages(name, "entryLinks", entry=entry))
        except Refused as error:
            if error.status != 404:
                raise
            return {}
        by_id = {names.last(link["name"]): link for link in links}
        return by_id | {_joining(names.last(x["entryLinkType"]), ends_of(x)): x for x in links}

    def _patiently(self, attempt: Callable[[], Value], what: str) -> Value:
        """One wait serves the whole publish. It starts when an entry is first missed."""
        refusals: list[Refused] = []

        def answer() -> Value | None:
            try:
                return attempt()
            except Refused as error:
                if error.status not in _NOT_YET:
                    raise
                refusals.append(error)
                return None

        if (first := answer()) is not None:
            return first
        wait = self._settings.entry_wait_seconds
        self._deadline = self._deadline or time.monotonic() + wait
        with suppress(StillRunning):
            if (left := self._deadline - time.monotonic()) > 0:
                return follow(answer, what=what, seconds=left, longest_wait=5)
        raise Refused(
            f"Dataplex had not catalogued {what} in {self._settings.gcp_location} within {wait:g} "
            f"seconds, or the service account may not use it ({refusals[-1]})"
        )


def ends_of(link: Body) -> list[tuple[str, str]]:
    """Each end's path (a term's, or a BigQuery object's) and the path within it."""
    ends = []
    for reference in link.get("entryReferences", ()):
        entry = reference.get("name", "").partition("/entries/")[2]
        path = entry.split("/", 4)[-1] if entry.startswith("projects/") else entry
        ends.append((path, reference.get("path", "")))
    return ends


def _joining(link_type: str, ends: Iterable[tuple[str, str]]) -> str:
    return f"{link_type} {sorted(ends)}"
