"""Finds the dataset of a table: one that a crawler wrote, or our own."""

import re
from collections.abc import Iterable, Mapping
from threading import Lock

from provisa_dagster.catalogs.attach import matches
from provisa_dagster.catalogs.datahub import urns
from provisa_dagster.catalogs.datahub.api import Api, where
from provisa_dagster.catalogs.datahub.marks import Owner
from provisa_dagster.catalogs.datahub.proposals import Live
from provisa_dagster.catalogs.datahub.respelling import Found, Missing, by_case
from provisa_dagster.catalogs.protocol import Bindings
from provisa_dagster.snapshot.types import Snapshot

_TYPE_SEGMENT = re.compile(r"\[(?:version|type|key)=[^\]]*\]\.")


def column_path(field_path: str) -> str:
    """Without the types that a crawler may put in it."""
    return _TYPE_SEGMENT.sub("", field_path)


class Finder:
    """Thread-safe. It remembers what it finds, so it lasts for one publish."""

    def __init__(self, api: Api, owner: Owner) -> None:
        self._owner = owner
        self._api = api
        self._lock = Lock()
        self._listings: dict[str, dict[str, list[str]]] = {}
        self._known: dict[str, Found | Missing] = {}

    def find(self, expected: Iterable[str], bound: Bindings) -> dict[str, Found | Missing]:
        """By the URN that each table would have if it were spelt as in the model."""
        asked = list(dict.fromkeys(expected))
        candidates = {urn: self._candidates(urn, bound) for urn in asked if urn not in self._known}
        every = (each for found in candidates.values() for each in found)
        live = self._api.read("dataset", every, ("schemaMetadata", "status"))
        for urn, found in candidates.items():
            self._known[urn] = _chosen(urn, [live[each] for each in found])
        return {urn: self._known[urn] for urn in asked}

    def datasets(self, attached: Mapping[str, bool], bound: Bindings) -> dict[str, Found | Missing]:
        """By expected URN, each of which is given with whether its table is attached."""
        ours = (urn for urn in attached if not attached[urn])
        live = self._api.read("dataset", ours, ("datasetProperties", "schemaMetadata", "status"))
        copies = {urn: self._copy(each) for urn, each in live.items()}
        return copies | self.find(filter(attached.get, attached), bound)

    def tables(
        self, snapshot: Snapshot, tables: Iterable[str], names: urns.Urns, bound: Bindings
    ) -> dict[str, Found | Missing]:
        """By the table's name."""
        expected = {name: names.dataset_of(snapshot, name) for name in tables}
        attached = {u: snapshot.table_named[t].source in names.attach for t, u in expected.items()}
        places = self.datasets(attached, bound)
        return {name: places[urn] for name, urn in expected.items()}

    def _copy(self, live: Live) -> Found | Missing:
        if not live.aspects or live["status"].get("removed"):
            return Missing(f"DataHub has no dataset {live.urn}; publish it first", absent=True)
        if self._owner.record_in(live["datasetProperties"]) is None:
            return Missing(f"the dataset {live.urn} is not one that we published")
        paths = (each["fieldPath"] for each in live["schemaMetadata"].get("fields", ()))
        return Found(live.urn, {urns.escaped(path): path for path in paths}, is_ours=True)

    def _candidates(self, urn: str, bound: Bindings) -> set[str]:
        """The index may not list the exact spelling, or the one we last wrote to, just now."""
        last = bound[urn].remote_id if urn in bound else None
        return {urn, last or urn, *self._listing(urn).get(urn.casefold(), ())}

    def _listing(self, urn: str) -> dict[str, list[str]]:
        platform, _, name = urn.partition(",")
        instance = f"{platform},{name.partition('.')[0]}."
        with self._lock:
            if instance not in self._listings:
                # DataHub compares prefixes without regard to case.
                hits = self._api.search(["DATASET"], [where("urn", instance, "START_WITH")])
                self._listings[instance] = by_case(hits)
            return self._listings[instance]


def _chosen(expected: str, candidates: list[Live]) -> Found | Missing:
    present = {
        each.urn: each["schemaMetadata"]
        for each in candidates
        if each["schemaMetadata"] and not each["status"].get("removed")
    }
    match sorted(matches(expected, present)):
        case [urn]:
            paths = (each["fieldPath"] for each in present[urn]["fields"])
            return Found(urn, {urns.escaped(column_path(path)): path for path in paths})
        case []:
            return Missing(
                f"DataHub has no dataset {expected}, in any case; "
                "ingest it, or correct `attach`, `platforms` or `env`",
                absent=True,
            )
        case several:
            return Missing(f"several datasets differ from it only by case: {', '.join(several)}")
