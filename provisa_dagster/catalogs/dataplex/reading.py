"""What others say of a table: on its BigQuery entry, in links from that, and on its data asset."""

from collections.abc import Iterator
from functools import cache

from provisa_dagster.catalogs.dataplex import names
from provisa_dagster.catalogs.dataplex.api import Api
from provisa_dagster.catalogs.dataplex.glossary_items import DEFINITION
from provisa_dagster.catalogs.dataplex.links import Links
from provisa_dagster.catalogs.dataplex.marks import Marks, name_of
from provisa_dagster.catalogs.dataplex.objects import Objects
from provisa_dagster.catalogs.keyed_tags import tag_label
from provisa_dagster.catalogs.markup import from_html
from provisa_dagster.catalogs.protocol import Bindings, Body, Skipped
from provisa_dagster.catalogs.readback import Described, Readout, Unread
from provisa_dagster.catalogs.warehouse.comments import words_in
from provisa_dagster.snapshot.types import Table

# The second are those that `analytics_hub` puts on a landed table.
_OUR_LABELS = ("provisa-", "provisa_governance_")
_GOOGLES_TYPES = ("655216118709", "dataplex-types")


class Reader:
    def __init__(self, api: Api, objects: Objects, links: Links, marks: Marks) -> None:
        self._api = api
        self._objects = objects
        self._links = links
        self._marks = marks
        self._root = api.settings.parent
        self._term = cache(self._term_name)

    def read(self, table: Table, bound: Bindings) -> Readout | Unread:
        stored = self._objects.of(table)
        if isinstance(stored, Skipped):
            return Unread(table.name, stored.message)
        asset = self._asset(table, bound) if table.product else {}
        if asset is None:
            return Unread.not_there(table.name)
        if asset and not self._marks.is_ours(asset):
            return Unread.not_ours(table.name)
        name = self._links.table_entry(stored)
        # The default view leaves out what an optional aspect holds.
        entry = self._api.call("GET", f"{self._root}:lookupEntry", entry=name, view="ALL")
        source, terms = entry.get("entrySource", {}), list(self._their_terms(name))
        labels = (*source.get("labels", {}).items(), *asset.get("labels", {}).items())
        contacts = _aspect(entry, "contacts").get("identities", ())
        itself = Described.of(
            _overview(entry) or words_in(source.get("description", "")),
            owners=(each.get("id") or each.get("name") for each in contacts if _is_owner(each)),
            tags=(tag_label(*each) for each in labels if not each[0].startswith(_OUR_LABELS)),
            terms=(term for path, term in terms if not path),
        )
        fields = {each["name"].lower(): each for each in _aspect(entry, "schema").get("fields", ())}
        columns = {
            column.name: Described.of(
                words_in(field.get("description", "")),
                terms=(term for path, term in terms if path == f"schema.{column.name.lower()}"),
            )
            for column in table.columns
            if (field := fields.get(column.name.lower()))
        }
        return Readout(table.name, itself, columns)

    def _asset(self, table: Table, bound: Bindings) -> Body | None:
        path_of = self._marks.names.path
        key = names.asset_key(path_of(names.key(names.PRODUCT, table.product or "")), table.name)
        adopted_at = bound[key].remote_id if key in bound else None
        return self._api.find(f"{self._root}/{adopted_at or path_of(key)}")

    def _their_terms(self, entry: str) -> Iterator[tuple[str, str | None]]:
        """Each with the path within the entry, in lower case, that it is linked from."""
        for link in self._api.pages(f"{self._root}:lookupEntryLinks", "entryLinks", entry=entry):
            if names.last(link["entryLinkType"]) == DEFINITION and not self._links.is_ours(link):
                ends = {each["type"]: each for each in link["entryReferences"]}
                term = ends["TARGET"]["name"].partition("/entries/")[2]
                yield ends["SOURCE"].get("path", "").lower(), self._term(term)

    def _term_name(self, name: str) -> str | None:
        if (term := self._api.find(name)) is None:
            return None
        if self._marks.is_ours(term):
            return name_of(term)
        glossary = self._api.find(name.partition("/terms/")[0]) or {}
        shown = term.get("displayName") or names.last(name)
        return ".".join(filter(None, (glossary.get("displayName"), shown)))


def _aspect(entry: Body, kind: str) -> Body:
    aspects = entry.get("aspects", {})
    held = (aspects.get(f"{project}.global.{kind}") for project in _GOOGLES_TYPES)
    return next((dict(each.get("data", {})) for each in held if each), {})


def _overview(entry: Body) -> str:
    content: str = _aspect(entry, "overview").get("content", "")
    return from_html(content) if content.lstrip().startswith("<") else content


def _is_owner(contact: Body) -> bool:
    """A contact's role is free text."""
    return any(word in contact.get("role", "").lower() for word in ("owner", "steward"))
