"""A member's view."""

from contextlib import suppress

from provisa_dagster.catalogs.analytics_hub import sql
from provisa_dagster.catalogs.analytics_hub.access import Access
from provisa_dagster.catalogs.analytics_hub.api import Api
from provisa_dagster.catalogs.analytics_hub.home import Home, fact
from provisa_dagster.catalogs.analytics_hub.names import Dataset, TableName, named_by
from provisa_dagster.catalogs.analytics_hub.patches import (
    OUR_LABELS,
    fields_of,
    labelling,
    not_held,
    noting,
)
from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome, Status
from provisa_dagster.catalogs.readback import Readout, Unread
from provisa_dagster.catalogs.warehouse.landed import not_landed
from provisa_dagster.catalogs.warehouse.reading import readout
from provisa_dagster.snapshot.types import Table
from provisa_dagster.transport.failures import Refused, Unavailable


class Views:
    def __init__(self, api: Api, home: Home, access: Access) -> None:
        self._api = api
        self._home = home
        self._access = access
        self._columns: dict[TableName, list[str]] = {}

    def write(self, item: Item, last: Binding) -> Outcome:
        view, body = self._named(item.key), item.body
        live = self._api.find(view.path)
        if live and self._home.owns(live) and fact(live, "table") != item.asset:
            self._remove(view, source_of(live))  # grants on it were meant for another table
            live = None
        try:
            live = live or self._create(view, body)
            if not self._may_write(live):
                return Outcome.not_ours(item.key)
            if live["view"]["query"] != body["query"]:
                live = self._redefine(view, live, body)
        except Refused as error:
            if error.status != 404:
                raise
            return not_landed(item.key, ".".join(body["source"]))
        written = self._api.converge(view.path, live, lambda now: _noting(now, body, last.body))
        self._columns[view] = [field["name"] for field in fields_of(written)]
        return Outcome(item.key, message="; ".join(not_held(written, body["notes"])))

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        view = self._named(binding.key)
        try:
            live = self._api.find(view.path)
        except (Refused, Unavailable):
            if not (withheld and binding.body and "source" in binding.body):
                raise
            # The store knows that we made it, and its rows cannot wait for a read.
            self._remove(view, TableName(*binding.body["source"]).dataset)
            return Outcome(binding.key)
        if live and not self._home.owns(live):
            return Outcome(binding.key, Status.NOT_OURS)
        if live and withheld:
            self._remove(view, source_of(live))
        elif live:
            self._api.delete(view.path)
        return Outcome(binding.key)

    def read(self, item: Item, table: Table) -> Readout | Unread:
        live, notes = self._api.find(self._named(item.key).path), item.body["notes"]
        if live is None:
            return Unread.not_there(table.name)
        if not self._home.owns(live) or fact(live, "table") != table.name:
            return Unread.not_ours(table.name)
        fields = {field["name"].lower(): field for field in fields_of(live)}
        comments: dict[str | None, str] = {
            None: _uncut(live, notes["description"], table.description)
        }
        for column in table.columns:
            if field := fields.get(column.name.lower()):
                ours = notes["columns"].get(column.name)
                comments[column.name] = _uncut(field, ours, column.description)
        labels = live.get("labels", {}).items()
        theirs = ((None, key, value) for key, value in labels if not key.startswith(OUR_LABELS))
        return readout(table, comments, theirs)

    def columns(self, view: TableName) -> list[str]:
        """Of the live view, which is not read again if this publish wrote it."""
        if view in self._columns:
            return self._columns[view]
        return [field["name"] for field in fields_of(self._api.find(view.path) or {})]

    def _named(self, key: str) -> TableName:
        return TableName(self._home.project, *named_by(key))

    def _may_write(self, live: Body) -> bool:
        adoptable = self._home.adopt and not self._home.is_anothers(live)
        return "view" in live and (self._home.owns(live) or adoptable)

    def _create(self, view: TableName, body: Body) -> Body:
        """BigQuery takes no schema beside a query, so the columns are described afterwards."""
        notes = body["notes"]
        made = {"tableReference": view.reference, **_defined(body["query"])}
        made |= labelling({}, notes["labels"]) | {"description": notes["description"]}
        return self._api.create(f"{view.dataset.path}/tables", view.path, made)

    def _redefine(self, view: TableName, live: Body, body: Body) -> Body:
        """It sends no description, so that none which is refused can hold a narrowing back."""

        def change(now: Body) -> Body:
            return _defined(body["query"]) | labelling(now, body["notes"]["labels"])

        try:
            written = self._api.converge(view.path, live, change)
        except (Refused, Unavailable):
            if self._home.owns(live):
                with suppress(Refused, Unavailable):
                    self._remove(view, source_of(live))
            raise
        return self._api.converge(view.path, written, lambda now: _carried_over(live, now))

    def _remove(self, view: TableName, source: Dataset) -> None:
        """If it cannot be deleted, its rows are stopped some other way."""
        try:
            self._api.delete(view.path)
        except (Refused, Unavailable) as error:
            try:
                self._api.patch(view.path, _defined(sql.NO_ROWS))
            except (Refused, Unavailable):
                self._access.cut_off(view.dataset, source)
            raise Refused(
                f"subscribers get no rows, but its view was not deleted: {error}"
            ) from None


def source_of(view: Body) -> Dataset:
    """By its mark, the dataset that a view of ours reads."""
    project, _, dataset_id = fact(view, "reads").rpartition(".")
    return Dataset(project, dataset_id)


def _uncut(live: Body, ours: str | None, whole: str | None) -> str:
    """What we cut to fit must not pass for a steward's rewording."""
    held: str = live.get("description", "")
    return (whole or "") if held == ours else held


def _defined(query: str) -> Body:
    return {"view": {"query": query, "useLegacySql": False}}


def _noting(live: Body, body: Body, last: Body | None) -> Body:
    patch = noting(live, body["notes"], last and last.get("notes"))
    if live.get("friendlyName") != body["alias"] and (body["alias"] or (last or {}).get("alias")):
        patch["friendlyName"] = body["alias"]
    return patch


def _carried_over(before: Body, now: Body) -> Body:
    """A new query erases the columns' descriptions, and a steward's could not be made again."""
    kept = {
        field["name"]: {"description": field["description"]}
        for field in fields_of(before)
        if "description" in field
    }
    fields = [field | kept.get(field["name"], {}) for field in fields_of(now)]
    return {} if fields == fields_of(now) else {"schema": {"fields": fields}}
