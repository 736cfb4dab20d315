"""Keeps the keys, comments and tags of landed tables equal to their items."""

import threading
from collections.abc import Iterator, Mapping
from functools import partial

from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome
from provisa_dagster.catalogs.snowflake_horizon.client import health_of
from provisa_dagster.catalogs.snowflake_horizon.home import Home, key_of, named_by
from provisa_dagster.catalogs.snowflake_horizon.landed_sql import (
    TAG_SCHEMA,
    Landed,
    add_foreign_key,
)
from provisa_dagster.catalogs.snowflake_horizon.quoting import literal
from provisa_dagster.catalogs.snowflake_horizon.session import Row, Session
from provisa_dagster.catalogs.warehouse.descriptions import unmarked
from provisa_dagster.catalogs.warehouse.landed import KEY_PREFIX, not_landed
from provisa_dagster.catalogs.warehouse.writers import ClientOfWriters, Writer
from provisa_dagster.names import mentions

_NOTHING: Body = {"table": None, "comment": "", "tags": {}, "columns": [], "primary_key": None}

Tagged = dict[tuple[str | None, str], str]
"""By column (None for the table itself) and tag, the value."""


def landed_client(session: Session, home: Home, replica_schema: str | None) -> ClientOfWriters:
    annotations = Annotations(session, home)
    writers: dict[str, Writer] = {
        "table": annotations,
        "view": annotations,
        "foreign_key": ForeignKeys(session, home),
    }
    owned = partial(_annotated, session, home, replica_schema)
    return ClientOfWriters(writers, partial(health_of, session, home), owned)


class Annotations:
    def __init__(self, session: Session, home: Home) -> None:
        self._session = session
        self._home = home
        self._defining = threading.Lock()
        self._defined: set[str] | None = None

    def write(self, item: Item, last: Binding) -> Outcome:
        place = Landed(self._home, item.kind, *named_by(item.key))
        if (live := self._find(place)) is None:
            return not_landed(item.key, place.qualified)
        mark = unmarked(live["comment"])[1]
        if mark and not self._home.owns(mark) and not self._home.adopt:
            return Outcome.not_ours(item.key)
        warnings = self._converge(place, live, item.body, last.body or _NOTHING)
        return Outcome(item.key, message="; ".join(warnings))

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        place = Landed(self._home, binding.kind, *named_by(binding.key))
        live = self._find(place)
        mark = unmarked(live["comment"])[1] if live else {}
        if live is None or (mark and not self._home.owns(mark)):
            return Outcome(binding.key)
        self._converge(place, live, _NOTHING, binding.body or _NOTHING)
        kept = f"the comments of {place.qualified} stay: the store has no record of which are ours"
        return Outcome(binding.key, message="" if binding.body else kept)

    def _find(self, place: Landed) -> Row | None:
        return self._session.find(
            "OBJECTS", place.name, f"IN SCHEMA {self._home.name(place.schema)}"
        )

    def _converge(self, place: Landed, live: Row, due: Body, last: Body) -> list[str]:
        """All is read before anything is sent. The mark is written first and removed last."""
        columns = self._session.comments(place.kind.upper(), place.qualified)
        text, mark = unmarked(live["comment"])
        comment = _comment(due["comment"], text, last["comment"])
        marking = [place.comment(comment, due["table"])]
        if (comment, mark.get("table")) == (text, due["table"]) and (
            not mark or self._home.owns(mark)
        ):
            marking = []
        statements = [
            *_column_comments(place, columns, due, last),
            *self._tags(place, _tags_in(due, columns)),
        ]
        keys, warnings = self._primary_key(place, due) if place.kind == "table" else ([], [])
        statements += keys
        for statement in marking + statements if due["table"] else statements + marking:
            self._session.run(statement)
        if missing := [each["name"] for each in due["columns"] if each["name"] not in columns]:
            warnings.append(f"{place.qualified} lacks the columns {', '.join(missing)}")
        return warnings

    def _tags(self, place: Landed, due: Tagged) -> list[str]:
        functions = f"{self._home.name()}.INFORMATION_SCHEMA.TAG_REFERENCES"
        live: Tagged = {
            (row["column_name"], row["tag_name"]): row["tag_value"]
            for level, function in (("TABLE", functions), ("COLUMN", f"{functions}_ALL_COLUMNS"))
            for row in self._session.run(
                f"SELECT * FROM TABLE({function}({literal(place.qualified)}, 'TABLE'))"
            )
            if (row["tag_database"], row["tag_schema"]) == (self._home.database, TAG_SCHEMA)
            and row["level"] == level
            and row.get("apply_method") not in ("INHERITED", "PROPAGATED")
        }
        changed = {key: value for key, value in due.items() if live.get(key) != value}
        for _, tag in changed:
            self._define(place, tag)
        return [
            *(place.unset_tag(*key) for key in live if key not in due),
            *(place.set_tag(*key, value) for key, value in changed.items()),
        ]

    def _define(self, place: Landed, tag: str) -> None:
        with self._defining:
            if self._defined is None:
                tags = self._session.listed(f"SHOW TAGS IN SCHEMA {self._home.name(TAG_SCHEMA)}")
                self._defined = {each["name"] for each in tags}
            if tag not in self._defined:
                schema, definition = place.create_tag(tag)
                # Even IF NOT EXISTS needs the right to create a schema, which the role may lack.
                if not self._session.find(
                    "SCHEMAS", TAG_SCHEMA, f"IN DATABASE {self._home.name()}"
                ):
                    self._session.run(schema)
                self._session.run(definition)
                self._defined.add(tag)

    def _primary_key(self, place: Landed, body: Body) -> tuple[list[str], list[str]]:
        """The statements, and the warnings."""
        due = body["primary_key"]
        rows = self._session.run(f"SHOW PRIMARY KEYS IN TABLE {place.qualified}")
        live = [row["column_name"] for row in sorted(rows, key=lambda r: int(r["key_sequence"]))]
        if live == (due["columns"] if due else []):
            return [], []
        adding = [place.add_primary_key(due)] if due else []
        if not live:
            return adding, []
        if not (name := rows[0]["constraint_name"]).startswith(KEY_PREFIX):
            theirs = f"{place.qualified} keeps another primary key, on {', '.join(live)}"
            return [], [theirs] if due else []
        referring = (
            Landed(self._home, "table", row["fk_schema_name"], row["fk_table_name"]).drop_key(key)
            for row in self._session.run(f"SHOW EXPORTED KEYS IN TABLE {place.qualified}")
            if (key := row["fk_name"]).startswith(KEY_PREFIX)
        )
        return [*dict.fromkeys(referring), place.drop_key(name), *adding], []


class ForeignKeys:
    def __init__(self, session: Session, home: Home) -> None:
        self._session = session
        self._home = home

    def write(self, item: Item, last: Binding) -> Outcome:
        place, _, live = self._read(item.key)
        key = item.body
        pairs = zip(key["columns"], key["parent_columns"], strict=True)
        # One that joins the same columns will do, whoever declared it.
        if {(*key["parent"], *pair) for pair in pairs} not in live.values():
            self._session.run(add_foreign_key(place, key))
        return Outcome(item.key)

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        place, name, live = self._read(binding.key)
        if name in live:
            self._session.run(place.drop_key(name))
        return Outcome(binding.key)

    def _read(self, key: str) -> tuple[Landed, str, dict[str, set[tuple[str, ...]]]]:
        schema, table, name = named_by(key)
        place = Landed(self._home, "table", schema, table)
        live: dict[str, set[tuple[str, ...]]] = {}
        for row in self._session.listed(f"SHOW IMPORTED KEYS IN TABLE {place.qualified}"):
            joined = ("pk_schema_name", "pk_table_name", "fk_column_name", "pk_column_name")
            live.setdefault(row["fk_name"], set()).add(tuple(row[each] for each in joined))
        return place, name, live


def _comment(ours: str, live: str, last: str) -> str:
    """Where the model states none, only what we wrote is taken away."""
    return ours or ("" if live == last else live)


def _column_comments(place: Landed, live: Mapping[str, str], due: Body, last: Body) -> list[str]:
    now, then = ({each["name"]: each["comment"] for each in b["columns"]} for b in (due, last))
    wanted = {name: _comment(now.get(name, ""), live[name], then.get(name, "")) for name in live}
    changed = {name: text for name, text in wanted.items() if text != live[name]}
    return [place.column_comments(changed)] if changed else []


def _tags_in(body: Body, columns: Mapping[str, str]) -> Tagged:
    holders = (body, *(each for each in body["columns"] if each["name"] in columns))
    return {(each.get("name"), tag): text for each in holders for tag, text in each["tags"].items()}


def _annotated(session: Session, home: Home, also_in: str | None) -> Iterator[Binding]:
    for schema in (each["name"] for each in session.run(f"SHOW SCHEMAS IN DATABASE {home.name()}")):
        if schema.startswith(f"org_{home.org}_") or schema == also_in:
            yield from _annotated_in(session, home, schema)


def _annotated_in(session: Session, home: Home, schema: str) -> Iterator[Binding]:
    tables: dict[str, str] = {}
    for row in session.run(f"SHOW OBJECTS IN SCHEMA {home.name(schema)}"):
        if home.owns(mark := unmarked(row["comment"])[1]):
            kind, table = row["kind"].lower(), tables.setdefault(row["name"], mark["table"])
            named = frozenset({mentions.table(table)})
            yield Binding(key_of(kind, schema, row["name"]), kind, table, mentions=named)
    for row in session.run(f"SHOW IMPORTED KEYS IN SCHEMA {home.name(schema)}"):
        name, key = row["fk_table_name"], row["fk_name"]
        if name in tables and key.startswith(KEY_PREFIX):
            named = frozenset({mentions.table(tables[name])})
            key = key_of("foreign_key", schema, name, key)
            yield Binding(key, "foreign_key", tables[name], mentions=named)
