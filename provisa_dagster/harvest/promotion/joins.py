"""Keeps the model's relationships in step with the foreign keys of promoted tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from provisa_dagster.connectors.found import FoundTable
from provisa_dagster.harvest.naming import Place
from provisa_dagster.harvest.promotion.drafts import joins_of
from provisa_dagster.harvest.promotion.entries import Entry, append, entries_of
from provisa_dagster.harvest.promotion.record import join_fact


class Joins:
    def __init__(self, data: Entry, tables: Mapping[Place, Entry]) -> None:
        self._data, self._tables = data, tables
        self._by_id = {each.get("id"): each for each in entries_of(data, "relationships")}
        self._from: dict[object, list[Entry]] = defaultdict(list)
        for each in self._by_id.values():
            self._from[each.get("source_table_id")].append(each)

    def recorded(self, place: Place, known: set[str]) -> list[Entry]:
        """Those from this table that a promotion wrote and nobody has redirected."""
        return [each for each in self._from[".".join(place)] if join_fact(each) in known]

    def offered(
        self, table: FoundTable, source: str, place: Place
    ) -> Iterator[tuple[Place, Entry]]:
        """Those that the model has both ends of."""
        for target, join in joins_of(table, source):
            if self._has(place, join["source_column"]) and self._has(target, join["target_column"]):
                yield target, join

    def add(self, join: Entry, place: Place, target: Place, known: set[str]) -> bool:
        """False if it is there, in any spelling, or was there and somebody took it out."""
        if join_fact(join) in known:
            return False
        if earlier := self._by_id.get(join["id"]):
            if is_ours := join_fact(earlier) in known:
                earlier |= {key: value for key, value in join.items() if key != "alias"}
            return is_ours
        for other in (each for name in self._names(place) for each in self._from[name]):
            same_ends = other.get("target_table_id") in self._names(target) and all(
                str(other.get(key)).replace(" ", "") == join[key].replace(" ", "")
                for key in ("source_column", "target_column")
            )
            if same_ends or other.get("alias") == join["alias"]:
                return False
        append(self._data, "relationships", join)
        self._by_id[join["id"]] = join
        self._from[join["source_table_id"]].append(join)
        return True

    def _has(self, place: Place, columns: str) -> bool:
        declared = {each["name"] for each in entries_of(self._tables.get(place, {}), "columns")}
        return declared.issuperset(columns.split(","))

    def _names(self, place: Place) -> set[str]:
        alias = self._tables[place].get("alias") or place[2]
        return {alias, *(".".join(place[start:]) for start in range(3))}
