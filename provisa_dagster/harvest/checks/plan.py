"""The checks that a connection's settings and its latest extraction amount to. Pure."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from provisa_dagster.connectors.found import Extraction, FoundColumn, FoundTable
from provisa_dagster.harvest.checks.keys import NOT_CHOSEN, Key, keys_of
from provisa_dagster.harvest.checks.tables import Tables, Unfit, columns_named
from provisa_dagster.orgs.check_settings import DataTest, DeclaredKeys, FreshnessRule, check_id
from provisa_dagster.orgs.connection import Connection
from provisa_dagster.problems import Notice
from provisa_dagster.store.checks.results import Family


@dataclass(frozen=True, slots=True)
class Check:
    id: str
    family: Family
    kind: str
    name: str
    """It is published, so it holds names and never an accepted value or SQL."""
    table_name: str
    table: FoundTable | None = None
    columns: tuple[FoundColumn, ...] = ()
    rule: DataTest | FreshnessRule | None = None
    """None for the test of a key."""
    parent: FoundTable | None = None
    parent_columns: tuple[FoundColumn, ...] = ()
    unfit: str | None = None
    """Why it cannot be run."""


class Plan:
    def __init__(self, connection: Connection, extraction: Extraction) -> None:
        self.tables = Tables(connection.source, extraction)
        self._connection, self._settings = connection.id, connection.settings.checks
        self.profiled, unprofiled = self.tables.matching(self._settings.profile)
        keyed, unkeyed = self.tables.matching(self._settings.test_keys_of)
        self.notices = [
            Notice(connection.id, f"'{pattern}' under `{setting}` matches no table")
            for setting, patterns in (("profile", unprofiled), ("test_keys_of", unkeyed))
            for pattern in patterns
        ]
        self._found = {self.tables.name(each): each for each in extraction.tables}
        self.keys = list(self._keys({self.tables.name(each) for each in keyed}))
        self.checks = [
            *(check for key in self.keys if not key.untested for check in self._of_key(key)),
            *map(self._of_rule, self._settings.tests),
            *map(self._of_rule, self._settings.freshness),
        ]

    def _keys(self, chosen: set[str]) -> Iterator[Key]:
        declared: dict[str, list[DeclaredKeys]] = {}
        for entry in self._settings.keys:
            try:
                name = self.tables.name(self.tables.named(entry.table))
            except Unfit as why:
                self.notices.append(Notice(self._connection, f"under `keys`, {why}"))
                yield from keys_of(entry.table, None, [entry])
            else:
                declared.setdefault(name, []).append(entry)
        for name, table in self._found.items():
            for key in keys_of(name, table, declared.get(name, [])):
                yield key if name in chosen else replace(key, untested=NOT_CHOSEN)

    def _of_key(self, key: Key) -> Iterator[Check]:
        table = self._found[key.table]
        columns = columns_named(table, key.columns)
        for kind in ("unique", "not_null") if key.kind == "primary" else ("unique",):
            id_ = check_id(self._connection, "key", key.table, kind, *sorted(key.columns))
            name = f"{key.kind} key: {_said(kind, columns)}"
            yield Check(id_, "keys", kind, name, key.table, table, columns)

    def _of_rule(self, rule: DataTest | FreshnessRule) -> Check:
        id_, as_written = check_id(self._connection, rule.label), rule.label[len(rule.table) + 2 :]
        if isinstance(rule, DataTest):
            check = Check(id_, "tests", rule.kind, as_written, rule.table, rule=rule)
        else:
            check = Check(id_, "freshness", "freshness", as_written, rule.table, rule=rule)
        try:
            table = self.tables.named(rule.table)
            check = replace(check, table=table, table_name=self.tables.name(table))
            if isinstance(rule, FreshnessRule):
                return replace(check, columns=columns_named(table, [rule.column]))
            return self._fitted(check, rule, columns_named(table, rule.columns))
        except Unfit as why:
            return replace(check, unfit=str(why))

    def _fitted(self, check: Check, test: DataTest, columns: tuple[FoundColumn, ...]) -> Check:
        name = _said(test.kind, columns)
        if test.to:
            parent = self.tables.named(test.to)
            referred = test.to_columns or self._primary_key(parent)
            if len(referred) != len(columns):
                raise Unfit(f"{parent.relation} has no primary key that fits; add `to_columns`")
            check = replace(check, parent=parent, parent_columns=columns_named(parent, referred))
            name += f" to {self.tables.name(parent)}"
        return replace(check, columns=columns, name=test.name or name)

    def _primary_key(self, table: FoundTable) -> tuple[str, ...]:
        name = self.tables.name(table)
        own = (key.columns for key in self.keys if (key.table, key.kind) == (name, "primary"))
        return next(own, ())


def _said(kind: str, columns: tuple[FoundColumn, ...]) -> str:
    return f"{kind} on {', '.join(each.name for each in columns)}"
