"""Quality checks. A body can hold values and SQL, so it is published only when shown harmless."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from provisa_dagster.model import types as governed
from provisa_dagster.snapshot.scope import Scope
from provisa_dagster.snapshot.types import Check, Table
from provisa_dagster.snapshot.views import tracer_of
from provisa_dagster.snapshot.words import is_ordinary_word, readings, runs, spellings

_TYPE = re.compile(r"[\w-]+")
_QUERY_KEY = re.compile(r"query|sql")
_EXPRESSION_KEY = re.compile(r"expression|filter|condition$|where")
_COLUMN_KEY = re.compile(r"(^|_)(columns?(_(a|b|list|set|names?))?|fields?|group_by)$")
_TABLE_KEY = re.compile(r"dataset|table")
_OBSERVED = "observed table"


class Checks:
    def __init__(self, scope: Scope, tables: Mapping[str, Table]) -> None:
        self._scope = scope
        self._tables = tables

    def published(self) -> Iterator[Check]:
        seen: Counter[str] = Counter()
        for check in self._scope.model.checks:
            if not self._scope.publishes(check.table, [check.column]):
                continue
            # An older Soda check has its whole condition where the type should be.
            kind = match[0] if (match := _TYPE.match(check.type)) else "check"
            asset = check.table if check.column is None else f"{check.table}.{check.column}"
            stem = f"{asset}:{check.checker}:{kind}"
            seen[stem] += 1
            yield Check(
                id=f"{stem}:{seen[stem]}",
                table=check.table,
                column=check.column,
                checker=check.checker,
                type=kind,
                severity=check.severity,
                body=check.body if kind == check.type and self._is_harmless(check) else None,
                results_table=check.results_table if check.results_table in self._tables else None,
            )

    def _is_harmless(self, check: governed.Check) -> bool:
        if not self._is_open(check.table, check.column):
            return False
        table = self._scope.model.tables[check.table]
        texts = list(_texts("", [check.body, check.context]))
        read = {table.name}
        for key, text in texts:
            named = self._named_by(key.lower(), text, table)
            if named is None or not all(self._is_open(*each) for each in named):
                return False
            read.update(name for name, _ in named)
        # Whatever the key, and even in a comment or a label, no closed name may appear.
        closed = {name for each in read for name in self._closed_columns(each)}
        for key, text in texts:
            found = {run for words in readings(text) for _, _, run in runs(words)}
            if found & closed or found & self._withheld_tables:
                return False
            # A checker's own keys, such as min_value, may well be some other table's columns.
            if key and found & self._withheld_columns:
                return False
        return True

    def _named_by(
        self, key: str, text: str, table: governed.Table
    ) -> list[tuple[str, str | None]] | None:
        """The tables and columns that one value of a body refers to; None if that is unclear."""
        if _QUERY_KEY.search(key):
            return self._read_by(text.replace("{batch}", f'"{_OBSERVED}"'), table)
        if _EXPRESSION_KEY.search(key):
            return self._read_by(f'SELECT ({text}\n) AS x FROM "{_OBSERVED}"', table)
        if _COLUMN_KEY.search(key):
            return [(table.name, text)]
        if _TABLE_KEY.search(key):
            found = self._scope.model.table_index.observed(text)
            return [(table.name, None)] if list(found) == [table] else None
        return []

    def _read_by(self, sql: str, table: governed.Table) -> list[tuple[str, str | None]] | None:
        traced = tracer_of(self._scope.model).trace(sql, {_OBSERVED: table})
        if traced.problems:
            return None
        selected = [(o.table, o.column) for origins in traced.outputs.values() for o in origins]
        return [*selected, *traced.influences, *((name, None) for name in traced.tables)]

    def _is_open(self, table: str, column: str | None) -> bool:
        shown = self._tables.get(table)
        return (
            shown is not None
            and shown.unshareable is None
            and not self._scope.access.rules_covering(self._scope.model.tables[table])
            and (column is None or column in _clear_columns(shown))
        )

    def _closed_columns(self, table: str) -> Iterator[str]:
        clear = _clear_columns(self._tables[table])
        for column in self._scope.model.tables[table].columns:
            if column.name not in clear:
                yield from spellings(column.name) | spellings(column.alias or column.name)

    @cached_property
    def _withheld_tables(self) -> set[str]:
        names: dict[bool, set[str]] = {True: set(), False: set()}
        for table in self._scope.model.tables.values():
            titles = spellings(table.table) | spellings(table.business_name)
            names[table.name in self._tables] |= titles
        return names[False] - names[True]

    @cached_property
    def _withheld_columns(self) -> set[str]:
        """Those of any table, if no published column shares the name and it is no single word."""
        every = {c.name for table in self._scope.model.tables.values() for c in table.columns}
        shown = {name for columns in self._scope.published.values() for name in columns}
        hidden = (name for name in every - shown if not is_ordinary_word(name))
        return set().union(*map(spellings, hidden)) - set().union(*map(spellings, shown))


def _clear_columns(table: Table) -> set[str]:
    return {column.name for column in table.columns if column.unshareable is None}


def _texts(key: str, value: Any) -> Iterator[tuple[str, str]]:
    """Each text in a body, its keys included, with the key that it stands under."""
    if isinstance(value, Mapping):
        for inner, each in value.items():
            yield "", str(inner)
            yield from _texts(str(inner), each)
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _texts(key, each)
    elif value is not None:
        yield key, str(value)
