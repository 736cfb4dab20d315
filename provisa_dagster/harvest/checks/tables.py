"""Finds the harvested tables and columns that settings name. Pure."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import TypeVar

from provisa_dagster.connectors.found import Extraction, FoundColumn, FoundTable
from provisa_dagster.harvest.naming import model_name, picked, place_of
from provisa_dagster.problems import BadInput, nearest

_T = TypeVar("_T")


class Unfit(Exception):
    """A check does not fit the source as it is now."""


class Tables:
    def __init__(self, source: str, extraction: Extraction) -> None:
        self.source = source
        self._placed = {place_of(source, each.relation): each for each in extraction.tables}
        self._spelt: dict[str, list[FoundTable]] = {}
        for place, table in self._placed.items():
            for start in range(3):
                self._spelt.setdefault(".".join(place[start:]), []).append(table)

    def name(self, table: FoundTable) -> str:
        return model_name(self.source, table.relation)

    def named(self, written: str) -> FoundTable:
        found = _lookup(written, self._spelt)
        if found is None:
            hint = nearest(written, self._spelt)
            raise Unfit(f"the table '{written}' is not in the source's latest snapshot.{hint}")
        if len(found) > 1:
            raise Unfit(f"several schemas have a table '{written}'; write schema.table")
        return found[0]

    def matching(self, patterns: Collection[str]) -> tuple[list[FoundTable], list[str]]:
        """The tables, and the patterns that match none."""
        places, unmatched = set(), list(patterns)
        for pattern in patterns:
            with suppress(BadInput):
                places |= picked(self._placed, [pattern], "table")
                unmatched.remove(pattern)
        return [self._placed[each] for each in sorted(places)], unmatched


def columns_named(table: FoundTable, written: Iterable[str]) -> tuple[FoundColumn, ...]:
    known = {each.name: each for each in table.columns}

    def named(name: str) -> FoundColumn:
        if found := _lookup(name, known):
            return found
        raise Unfit(f"{table.relation} has no column '{name}'.{nearest(name, known)}")

    return tuple(map(named, written))


def _lookup(written: str, known: Mapping[str, _T]) -> _T | None:
    """Case counts only where it tells two names apart."""
    if written in known:
        return known[written]
    alike = [name for name in known if name.casefold() == written.casefold()]
    return known[alike[0]] if len(alike) == 1 else None
