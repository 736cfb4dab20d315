"""Keeps the comments and tags of landed tables equal to their items, and finds those we marked."""

from collections.abc import Iterator
from functools import partial

from provisa_dagster.catalogs.protocol import Binding, Client, Item, Outcome, Status
from provisa_dagster.catalogs.unity_catalog.annotating import (
    Annotator,
    comments_on,
    with_stewards_words,
)
from provisa_dagster.catalogs.unity_catalog.home import Home, is_anothers, key_of, mark_in, named_by
from provisa_dagster.catalogs.unity_catalog.landed_keys import ForeignKeys, PrimaryKeys, our_keys
from provisa_dagster.catalogs.unity_catalog.notes import comments_in, tags_in
from provisa_dagster.catalogs.unity_catalog.workspace import Workspace
from provisa_dagster.catalogs.warehouse.landed import not_landed
from provisa_dagster.catalogs.warehouse.writers import ClientOfWriters, Writer
from provisa_dagster.names import mentions


def landed_client(workspace: Workspace, home: Home) -> Client:
    writers: dict[str, Writer] = {
        "table": _Tables(workspace, home),
        "primary_key": PrimaryKeys(workspace, home),
        "foreign_key": ForeignKeys(workspace, home),
    }
    return ClientOfWriters(writers, workspace.check, partial(_annotated, workspace, home))


class _Tables:
    """The mark is written first and removed last."""

    def __init__(self, workspace: Workspace, home: Home) -> None:
        self._workspace = workspace
        self._home = home
        self._annotator = Annotator(workspace)

    def write(self, item: Item, last: Binding) -> Outcome:
        table, body, home = self._home.table(*named_by(item.key)), item.body, self._home
        if (live := self._workspace.table(table)) is None:
            return not_landed(item.key, table.dotted)
        if is_anothers(live.properties, home) and not home.adopt:
            return Outcome.not_ours(item.key)
        comments, tags = comments_on(live, body), self._annotator.tags_on(table, body)
        if not home.owns(mark_in(live.properties), table=body["table"]):
            self._workspace.run(table.mark(home.written_mark(table=body["table"])))
        stated = comments_in(body)
        due = {column: stated.get(column, "") for column in comments}
        self._annotator.comment(table, comments, with_stewards_words(due, comments, last.body))
        due_tags = {key: value for key, value in tags_in(body).items() if key[0] in comments}
        warnings = self._annotator.tag(table, tags, due_tags)
        if missing := [str(column) for column in stated if column not in comments]:
            warnings.append(f"{table.dotted} lacks the columns {', '.join(missing)}")
        return Outcome(item.key, message="; ".join(warnings))

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        table, last = self._home.table(*named_by(binding.key)), binding.body
        if (live := self._workspace.table(table)) is None:
            return Outcome(binding.key)
        if is_anothers(live.properties, self._home):
            return Outcome(binding.key, Status.NOT_OURS)
        comments, tags = comments_on(live, last), self._annotator.tags_on(table, last)
        due = with_stewards_words(dict.fromkeys(comments, ""), comments, last)
        self._annotator.comment(table, comments, due)
        self._annotator.tag(table, tags, {})
        self._workspace.run(table.unmark())
        if last is None and any(comments.values()):
            why = "the store has no record of which are ours"
            return Outcome(binding.key, message=f"the comments of {table.dotted} stay: {why}")
        return Outcome(binding.key)


def _annotated(workspace: Workspace, home: Home) -> Iterator[Binding]:
    for schema in (str(each.name) for each in workspace.schemas()):
        if not schema.startswith(f"org_{home.org}_".lower()):
            continue
        marks = {str(each.name): mark_in(each.properties) for each in workspace.tables(schema)}
        tables = {name: mark["table"] for name, mark in marks.items() if home.owns(mark)}
        keys = our_keys(workspace, schema) if tables else []
        found = [(key_of("table", schema, name), "table", name) for name in tables]
        for key, kind, name in (*found, *(each for each in keys if each[2] in tables)):
            needs = () if kind == "table" else (key_of("table", schema, name),)
            named = frozenset({mentions.table(tables[name])})
            yield Binding(key, kind, tables[name], mentions=named, needs=needs, locks=needs)
