"""Brings an extraction into a model's data, as drafts, and keeps what people have edited. Pure."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import chain, count

from provisa_dagster.connectors.found import Extraction, FoundTable, Relation
from provisa_dagster.harvest.naming import Place, picked, place_of, source_of
from provisa_dagster.harvest.promotion import record
from provisa_dagster.harvest.promotion.drafts import UNFIT_NAME, draft_of, is_fit, joins_of
from provisa_dagster.harvest.promotion.entries import Entry, append, entries_of, tables_by_place
from provisa_dagster.harvest.promotion.joins import Joins
from provisa_dagster.harvest.unread import is_unread, partly_read
from provisa_dagster.names.spelling import snake_case
from provisa_dagster.orgs.connection import Connection
from provisa_dagster.problems import Notice


@dataclass(frozen=True, slots=True)
class Harvest:
    extraction: Extraction
    source: str
    source_type: str
    """The connector's. The extraction may know better."""

    @classmethod
    def of(cls, connection: Connection, extraction: Extraction) -> "Harvest":
        return cls(extraction, connection.source, connection.connector.source_type)


@dataclass(slots=True)
class Promotion:
    """Each list has names in the model."""

    tables: list[str] = field(default_factory=list)
    """New drafts."""
    columns: list[str] = field(default_factory=list)
    """New in a table that was there. They await approval."""
    relationships: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    """Their type, comment, key or SQL changed in the source, and nobody had edited it."""
    gone: list[str] = field(default_factory=list)
    """Promoted once, and no longer in the source. They stay unless pruned."""
    warnings: list[Notice] = field(default_factory=list)


def promote(
    data: Entry, harvest: Harvest, patterns: Collection[str] | None = None, *, prune: bool = False
) -> Promotion:
    """Changes `data`, which is a valid model's. Raises `BadInput`."""
    return _Promoter(data, harvest, prune).run(patterns)


class _Promoter:
    def __init__(self, data: Entry, harvest: Harvest, prune: bool) -> None:
        self._data, self._source, self._prune = data, harvest.source, prune
        self._type = harvest.extraction.source_type or harvest.source_type
        self._unread = harvest.extraction.unreadable
        self._partly_read = partly_read(harvest.extraction)
        self._found = {place_of(self._source, t.relation): t for t in harvest.extraction.tables}
        self._tables = tables_by_place(data)
        self._taken = {snake_case(t.get("alias") or at[2]) for at, t in self._tables.items()}
        self._joins = Joins(data, self._tables)
        self._leaving: dict[str, set[int]] = {"tables": set(), "relationships": set()}
        self._done = Promotion()

    def run(self, patterns: Collection[str] | None) -> Promotion:
        gone = self._gone_tables()
        chosen = picked(chain(self._found, gone), patterns, "harvested table")
        known = {place: record.recorded(table) for place, table in self._tables.items()}
        for place, table in self._found.items():
            if place in chosen:
                self._table(place, table)
        for place in filter(self._tables.__contains__, self._found):
            self._relationships(place, chosen, known.get(place, set()))
        for place in filter(chosen.__contains__, gone):
            self._leaves("tables", self._tables[place], ".".join(place))
            for join in self._joins.recorded(place, known[place]):
                self._leaves("relationships", join, join["id"])
        for section, ids in self._leaving.items():
            if ids and self._prune:
                self._data[section] = [e for e in self._data[section] if id(e) not in ids]
        return self._done

    def _gone_tables(self) -> list[Place]:
        named = [table.relation.database for table in self._found.values()]
        databases = {source_of(self._source, name): name for name in named}
        return [
            place
            for place, table in self._tables.items()
            if place[0] in databases
            and place not in self._found
            and record.CREATED in record.recorded(table)
            and not is_unread(Relation(*place[1:], databases[place[0]]), self._unread)
        ]

    def _table(self, place: Place, found: FoundTable) -> None:
        name = ".".join(place)
        if not all(map(is_fit, place)):
            self._warn(name, f"not promoted: {UNFIT_NAME}")
            return
        for column in found.columns:
            if not is_fit(column.name):
                self._warn(f"{name}.{column.name}", f"not promoted: {UNFIT_NAME}")
        draft = draft_of(found, self._source, self._type)
        if place in self._tables:
            self._refresh(name, self._tables[place], draft, found)
        elif draft["columns"]:
            self._add(place, draft)
        else:
            self._warn(name, "not promoted: it has no columns")

    def _add(self, place: Place, draft: Entry) -> None:
        if all(each.get("id") != place[0] for each in entries_of(self._data, "sources")):
            append(self._data, "sources", {"id": place[0], "type": self._type})
        longer = ("_".join(place[start:]) for start in (2, 1, 0))
        names = chain(longer, (f"{'_'.join(place)}_{number}" for number in count(2)))
        # A name that another table has would make every reference to that one ambiguous.
        label = next(name for name in names if snake_case(name) not in self._taken)
        self._taken.add(snake_case(label))
        facts, columns = [record.CREATED, *record.facts_of(draft)], draft.pop("columns")
        if label != place[2]:
            draft["alias"] = label
        record.record(draft, facts)
        draft["columns"] = columns
        append(self._data, "tables", draft)
        self._tables[place] = draft
        self._done.tables.append(".".join(place))

    def _refresh(self, name: str, table: Entry, draft: Entry, found: FoundTable) -> None:
        known = record.recorded(table)
        is_whole = found.relation not in self._partly_read
        if is_whole and not table.get("view_metrics"):
            self._update(name, known, None, table, draft, record.TABLE_KEYS)
        unsure = () if found.keys else ("is_primary_key",)
        keys = [key for key in record.COLUMN_KEYS if key not in unsure and is_whole]
        declared = {each["name"]: each for each in entries_of(table, "columns")}
        for column in draft["columns"]:
            at, own = f"{name}.{column['name']}", declared.pop(column["name"], None)
            if own is not None:
                self._update(at, known, column["name"], own, column, keys)
            elif record.column_fact(column["name"]) not in known:
                append(table, "columns", column)
                self._done.columns.append(at)
        gone = [each for each in declared if is_whole and record.column_fact(each) in known]
        self._done.gone += (f"{name}.{each}" for each in gone)
        if gone and self._prune:
            table["columns"] = [each for each in table["columns"] if each["name"] not in gone]
        still = known & {record.CREATED, *record.facts_of(table)} if is_whole else known
        record.record(table, chain(still, record.facts_of(draft)))

    def _update(
        self,
        name: str,
        known: set[str],
        column: str | None,
        own: Entry,
        draft: Entry,
        keys: Iterable[str],
    ) -> None:
        changed = False
        for key in keys if known else ():  # with no record, all of the table is people's work
            value = record.value_of(own, key)
            if value != draft.get(key) and record.is_ours(known, column, key, value):
                changed = True
                if key in draft:
                    own[key] = draft[key]
                else:
                    del own[key]
        if changed:
            self._done.updated.append(name)

    def _relationships(self, place: Place, chosen: set[Place], known: set[str]) -> None:
        table, found = self._tables[place], self._found[place]
        if record.RECORD not in table:
            return
        facts = record.recorded(table)
        for target, join in self._joins.offered(found, self._source, place):
            if place in chosen or target in chosen:
                if self._joins.add(join, place, target, known):
                    self._done.relationships.append(join["id"])
                facts.add(record.join_fact(join))
        current = {record.join_fact(join) for _, join in joins_of(found, self._source)}
        is_sure = place in chosen and found.keys and found.relation not in self._partly_read
        for join in self._joins.recorded(place, known):
            facts.add(record.join_fact(join))
            if is_sure and record.join_fact(join) not in current:
                self._leaves("relationships", join, join["id"])
        record.record(table, facts | (known & current))

    def _leaves(self, section: str, entry: Entry, name: str) -> None:
        self._leaving[section].add(id(entry))
        self._done.gone.append(name)

    def _warn(self, name: str, message: str) -> None:
        self._done.warnings.append(Notice(name, message))
