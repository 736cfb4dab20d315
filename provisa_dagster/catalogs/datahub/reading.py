"""Reads back what stewards and other tools say of our datasets."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from provisa_dagster.catalogs.chunks import chunks
from provisa_dagster.catalogs.datahub import urns
from provisa_dagster.catalogs.datahub.api import Api
from provisa_dagster.catalogs.datahub.ingested import Finder, column_path
from provisa_dagster.catalogs.datahub.labels import Labels
from provisa_dagster.catalogs.datahub.locks import (
    EDITED_FIELDS,
    EDITED_TABLE,
    FIELDS,
    TABLE,
    fields_in,
)
from provisa_dagster.catalogs.datahub.marks import Owner
from provisa_dagster.catalogs.datahub.merge import ATTRIBUTED
from provisa_dagster.catalogs.datahub.proposals import Live
from provisa_dagster.catalogs.datahub.respelling import Found, Missing
from provisa_dagster.catalogs.protocol import Bindings, Body
from provisa_dagster.catalogs.readback import Described, Readout, Unread
from provisa_dagster.snapshot.types import Snapshot, Table

_TABLES_PER_ROUND = 100
_LABELS = ("globalTags", "glossaryTerms")
_ASPECTS = (TABLE, FIELDS, EDITED_TABLE, EDITED_FIELDS, *ATTRIBUTED)


@dataclass(slots=True)
class _Said:
    """Of one table or column, by others."""

    description: str | None = None
    urns: dict[str, list[str]] = field(default_factory=lambda: {each: [] for each in ATTRIBUTED})


class Reading:
    def __init__(
        self, api: Api, finder: Finder, labels: Labels, owner: Owner, names: urns.Urns
    ) -> None:
        self._api = api
        self._finder = finder
        self._labels = labels
        self._owner = owner
        self._names = names

    def read_back(
        self, snapshot: Snapshot, tables: Sequence[str], bound: Bindings
    ) -> Iterator[Readout | Unread]:
        for names in chunks(tables, _TABLES_PER_ROUND):
            places = self._finder.tables(snapshot, names, self._names, bound)
            found = []
            for name, place in places.items():
                if isinstance(place, Missing):
                    yield Unread(name, place.reason, absent=place.absent)
                else:
                    found.append((snapshot.table_named[name], place))
            yield from self._readouts(found)

    def _readouts(self, found: list[tuple[Table, Found]]) -> Iterator[Readout]:
        datasets = self._api.read("dataset", (place.urn for _, place in found), _ASPECTS)
        columns = (urns.field(urn, x) for urn in datasets for x in fields_in(datasets[urn], FIELDS))
        fields = self._api.read("schemaField", columns, _LABELS)
        said = {urn: self._said_of(live, fields) for urn, live in datasets.items()}
        holders = (each for by_path in said.values() for each in by_path.values())
        self._labels.learn(urn for each in holders for held in each.urns.values() for urn in held)
        for table, place in found:
            by_path = said[place.urn]
            paths = {each.name: place.path_of(each.name) for each in table.columns}
            _raise_nested_tags(by_path, set(filter(None, paths.values())))
            described = {
                name: self._described(by_path[path])
                for name, path in paths.items()
                if path and path in by_path
            }
            yield Readout(table.name, self._described(by_path[""]), described)

    def _said_of(self, live: Live, fields: dict[str, Live]) -> dict[str, _Said]:
        """By field path, with the table's own under the empty one."""
        edited = fields_in(live, EDITED_FIELDS)
        said = {"": self._said([live[EDITED_TABLE], live[TABLE], dict(live.aspects)])}
        for path, published in fields_in(live, FIELDS).items():
            entity = dict(fields[urns.field(live.urn, path)].aspects)
            said[path] = self._said([edited.get(path, {}), published, entity])
        return said

    def _said(self, holders: Sequence[Body]) -> _Said:
        """The first description is the one that DataHub shows."""
        said = _Said(next(filter(None, (each.get("description") for each in holders)), None))
        for aspect, (name, (key, *_)) in ATTRIBUTED.items():
            entries = (entry for each in holders for entry in each.get(aspect, {}).get(name, ()))
            said.urns[aspect] += [entry[key] for entry in entries if not self._owner.wrote(entry)]
        return said

    def _described(self, said: _Said) -> Described:
        def names(aspect: str) -> Iterable[str | None]:
            return map(self._labels.name, said.urns[aspect])

        return Described.of(
            said.description,
            owners=names("ownership"),
            tags=names("globalTags"),
            terms=names("glossaryTerms"),
        )


def _raise_nested_tags(by_path: dict[str, _Said], columns: set[str]) -> None:
    """A column is as sensitive as anything nested in it."""
    for path, said in by_path.items():
        if path and path not in columns and (tags := said.urns["globalTags"]):
            for column in columns & by_path.keys():
                if column_path(path).startswith(f"{column_path(column)}."):
                    by_path[column].urns["globalTags"] += tags
