"""Which table a written name means. Several candidates mean that the name is ambiguous."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product
from typing import Generic, TypeVar

from provisa_dagster.names import forms
from provisa_dagster.names.forms import Form, Parts, Spelling
from provisa_dagster.names.languages import Language, Named, parts_in, query_parts
from provisa_dagster.names.spelling import snake_case, sql_domain

_T = TypeVar("_T", bound=Named)
_Rank = tuple[Spelling, Form]
_NOT_ALPHANUMERIC = re.compile(r"[\W_]")


def _ranks(*in_order: Form) -> tuple[_Rank, ...]:
    """An exact match wins over a looser one; among those alike, the forms come in order."""
    loosely = (forms.in_any_case, forms.as_in_sql, forms.normalized)
    exact = product([forms.exactly], (*in_order, forms.in_queries))
    return (*exact, *product(loosely, in_order))


_ALIAS_FIRST = _ranks(forms.aliased, forms.unaliased, forms.others)
# A rule on a name that two domains share must say which it means: a guess could leave one open.
_IN_THE_MODEL = _ranks(forms.business, forms.others)


def dotted(source: str, schema: str, table: str) -> str:
    return f"{source}.{schema}.{table}"


def dataset_path(table: Named) -> str:
    return f"provisa/{sql_domain(table.domain).lower()}/{snake_case(table.alias or table.table)}"


class TableIndex(Generic[_T]):
    """Tables are grouped by the letters of their names, and a group is indexed when it is asked."""

    def __init__(self, tables: Iterable[_T], org: str) -> None:
        self.tables = tuple(tables)
        self._org = org
        self._ranked: dict[tuple[str, _Rank], dict[str, list[tuple[Parts, _T]]]] = {}

    def find(self, parts: Parts) -> Sequence[_T]:
        """The tables that a name of one to three parts in a view's SQL means."""
        return self._best(parts, _IN_THE_MODEL, split=True)

    def named(self, name: str) -> Sequence[_T]:
        """The tables that a relationship, a row rule or a tag assignment means by `name`."""
        return self._best(tuple(name.split(".")), _IN_THE_MODEL, split=False)

    def observed(self, dataset: str) -> Sequence[_T]:
        """The tables that a quality contract means by `provisa/<domain>/<table>`."""
        root, domain, name = (*dataset.split("/", 2), "", "")[:3]
        if root.lower() != "provisa":
            return ()
        schema = sql_domain(domain).lower()
        in_domain = [t for t in self._group(name) if sql_domain(t.domain).lower() == schema]
        for spelt in (str, snake_case, str.lower):
            if found := [t for t in in_domain if spelt(t.alias or t.table) == spelt(name)]:
                return found
        return ()

    def candidates(self, name: str, language: Language | None = None) -> Sequence[_T]:
        """The tables that a physical or semantic name means, or one from a query."""
        if language is None:
            return self._best(tuple(name.split(".")), _ALIAS_FIRST, split=False)
        parts = parts_in(name, language)
        called = [t for t in self._group(parts[-1]) if query_parts(t, language) == parts]
        called = [t for t in called if t.alias] or called
        called = [t for t in called if (t.alias or t.table) == parts[-1]] or called
        return called or self._best(parts, _ALIAS_FIRST, split=True)

    def _best(self, parts: Parts, ranks: Iterable[_Rank], *, split: bool) -> list[_T]:
        """Unless the writer has `split` the name, any of its dots may be inside a part."""
        group = _letters(parts[-1])
        for rank in ranks if group in self._groups else ():
            wanted = rank[0](parts)
            matches = self._index(group, rank).get(".".join(wanted), ())
            found = {id(table): table for own, table in matches if not split or own == wanted}
            if found:
                return list(found.values())
        return []

    def _index(self, group: str, rank: _Rank) -> dict[str, list[tuple[Parts, _T]]]:
        if (group, rank) not in self._ranked:
            spelt, form = rank
            index: dict[str, list[tuple[Parts, _T]]] = {}
            for table in self._groups[group]:
                for parts in map(spelt, form(table, self._org)):
                    index.setdefault(".".join(parts), []).append((parts, table))
            self._ranked[group, rank] = index
        return self._ranked[group, rank]

    def _group(self, name: str) -> Sequence[_T]:
        return self._groups.get(_letters(name), ())

    @cached_property
    def _groups(self) -> dict[str, list[_T]]:
        groups: dict[str, list[_T]] = {}
        for table in self.tables:
            names = {table.table, table.alias or table.table}
            for letters in {_letters(each) for n in names for each in (n, n.rpartition(".")[2])}:
                groups.setdefault(letters, []).append(table)
        return groups


def _letters(name: str) -> str:
    """What all the spellings of a name have in common."""
    return _NOT_ALPHANUMERIC.sub("", name.upper().casefold())
