"""Finds attached tables among the datasets that a crawler wrote."""

import re
from collections.abc import Iterable
from threading import Lock

from provisa_dagster.catalogs.attach import matches
from provisa_dagster.catalogs.datahub import urns
from provisa_dagster.catalogs.datahub.api import Api, where
from provisa_dagster.catalogs.datahub.proposals import Live
from provisa_dagster.catalogs.datahub.respelling import Found, Missing, by_case
from provisa_dagster.catalogs.protocol import Bindings

_TYPE_SEGMENT = re.compile(r"\[(?:version|type|key)=[^\]]*\]\.")


class Finder:
    """Thread-safe. It remembers what it finds, so it lasts for one publish."""

    def __init__(self, api: Api) -> None:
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
            return Found(urn, {urns.escaped(_TYPE_SEGMENT.sub("", path)): path for path in paths})
        case []:
            return Missing(
                f"DataHub has no dataset {expected}, in any case; "
                "ingest it, or correct `attach`, `platforms` or `env`"
            )
        case several:
            return Missing(f"several datasets differ from it only by case: {', '.join(several)}")
