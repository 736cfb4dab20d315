"""A member's view. It is altered and renamed in place, since grants on it die with it."""

import threading
from contextlib import suppress

from databricks.sdk.service.catalog import TableInfo, TableType

from provisa_dagster.catalogs.once import Once
from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome, Status
from provisa_dagster.catalogs.readback import Readout, Unread
from provisa_dagster.catalogs.unity_catalog import sql
from provisa_dagster.catalogs.unity_catalog.annotating import (
    Annotator,
    comments_on,
    with_stewards_words,
)
from provisa_dagster.catalogs.unity_catalog.home import Home, mark_in, named_by
from provisa_dagster.catalogs.unity_catalog.notes import OUR_TAGS, comments_in, tags_in
from provisa_dagster.catalogs.unity_catalog.shares import SharedViews
from provisa_dagster.catalogs.unity_catalog.workspace import Workspace
from provisa_dagster.catalogs.warehouse.comments import lock_of
from provisa_dagster.catalogs.warehouse.landed import not_landed
from provisa_dagster.catalogs.warehouse.reading import readout
from provisa_dagster.snapshot.types import Table
from provisa_dagster.transport.failures import Refused, Unavailable

_ABSENT = ("TABLE_OR_VIEW_NOT_FOUND", "NO_SUCH_CATALOG")


class Views:
    def __init__(
        self, workspace: Workspace, home: Home, annotator: Annotator, shared: SharedViews
    ) -> None:
        self._workspace = workspace
        self._home = home
        self._annotator = annotator
        self._shared = shared
        self._names_by_table = Once(self._read_names)
        self._passing_on_a_name = threading.Lock()

    def write(self, item: Item, last: Binding) -> Outcome:
        view, body = self._home.view(*named_by(item.key)), item.body
        live = self._workspace.table(view)
        if live and not self._may_write(live):
            return Outcome.not_ours(item.key)
        if live and mark_in(live.properties).get("table", body["table"]) != body["table"]:
            with self._passing_on_a_name:  # grants on another table's view must not reach this one
                self._drop(view)
            live = None
        try:
            if live:
                warnings = self._update(view, live, body, last.body)
            elif renamed := self._rename_to(view, body["table"]):
                warnings = self._update(view, renamed, body, None, moved=True)
            else:
                warnings = self._create(view, body)
        except Refused as error:
            if any(each in str(error) for each in _ABSENT):
                return not_landed(item.key, body["source"])
            raise
        return Outcome(item.key, message="; ".join(warnings))

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        view = self._home.view(*named_by(binding.key))
        try:
            live = self._workspace.table(view)
        except (Refused, Unavailable):
            if withheld and binding.body:  # the store knows that we made it
                self._withdraw(view)
            raise
        if live and not self._home.owns(mark_in(live.properties)):
            return Outcome(binding.key, Status.NOT_OURS)
        if live:
            self._drop(view, at_any_cost=withheld)
        return Outcome(binding.key)

    def read(self, item: Item, table: Table) -> Readout | Unread:
        view = self._home.view(*named_by(item.key))
        if (live := self._workspace.table(view)) is None:
            return Unread.not_there(table.name)
        if not self._home.owns(mark_in(live.properties), table=table.name):
            return Unread.not_ours(table.name)
        tags = self._annotator.tags_on(view, item.body, afresh=True).items()
        theirs = ((on, key, value) for (on, key), value in tags if not key.startswith(OUR_TAGS))
        return readout(table, comments_on(live, item.body), theirs)

    def _may_write(self, live: TableInfo) -> bool:
        if mark := mark_in(live.properties):
            return self._home.owns(mark)
        return self._home.adopt and live.table_type is TableType.VIEW

    def _create(self, view: sql.Securable, body: Body) -> list[str]:
        mark = self._home.written_mark(table=body["table"])
        self._workspace.run(sql.create_view(view, comments_in(body), mark, body["query"]))
        return self._annotator.tag(view, {}, tags_in(body))

    def _update(
        self,
        view: sql.Securable,
        live: TableInfo,
        body: Body,
        last: Body | None,
        *,
        moved: bool = False,
    ) -> list[str]:
        comments, due_tags = comments_on(live, body), tags_in(body)
        due = with_stewards_words(comments_in(body), comments, last, lock_of(body, last))
        differs = (live.view_definition or "").strip() != body["query"]
        try:
            tags = self._annotator.tags_on(view, body, afresh=moved)
            if not mark_in(live.properties):
                self._workspace.run(view.mark(self._home.written_mark(table=body["table"])))
            if differs:
                self._workspace.run(sql.redefine(view, body["query"]))
        except (Refused, Unavailable):
            if differs and mark_in(live.properties):
                self._withdraw(view)
            raise
        # A new query erases the columns' comments, and may erase their tags.
        self._annotator.comment(view, {None: comments[None]} if differs else comments, due)
        if differs:
            due_tags |= {
                (column, key): value
                for (column, key), value in tags.items()
                if column in due and not key.startswith(OUR_TAGS)
            }
            tags = self._annotator.tags_on(view, body, afresh=True)
        return self._annotator.tag(view, tags, due_tags)

    def _rename_to(self, view: sql.Securable, table: str) -> TableInfo | None:
        """The view that we made for this table under an earlier name, if there is one."""
        schema = view.parts[1]
        if (name := self._names_by_table(schema).get(table)) is None:
            return None
        earlier = self._home.view(schema, name)
        with self._passing_on_a_name:
            live = self._workspace.table(earlier)
            if live is None or not self._home.owns(mark_in(live.properties), table=table):
                return None
            self._shared.try_to_remove(earlier)
            self._workspace.run(sql.rename(earlier, view))
        return live

    def _read_names(self, schema: str) -> dict[str, str]:
        marks = {str(t.name): mark_in(t.properties) for t in self._workspace.tables(schema)}
        return {mark["table"]: name for name, mark in marks.items() if self._home.owns(mark)}

    def _drop(self, view: sql.Securable, *, at_any_cost: bool = False) -> None:
        self._shared.try_to_remove(view)
        try:
            self._workspace.run(view.drop())
        except (Refused, Unavailable) as error:
            if at_any_cost and self._empty(view):
                raise Refused(f"its view now gives no rows, but was not dropped: {error}") from None
            raise

    def _withdraw(self, view: sql.Securable) -> None:
        """Ends all reading of a view that may show too much, and keeps the grants on it."""
        self._shared.try_to_remove(view)
        self._empty(view)

    def _empty(self, view: sql.Securable) -> bool:
        """This works even on a view that someone has put into a share of their own."""
        with suppress(Refused, Unavailable):
            self._workspace.run(sql.redefine(view, sql.NO_ROWS))
            return True
        return False
