"""Sends results as run events, in batches. Written directly, they wait for no search index."""

from collections.abc import Iterator, Sequence

from provisa_dagster.catalogs.chunks import chunks
from provisa_dagster.catalogs.datahub import assertions, urns
from provisa_dagster.catalogs.datahub.api import PROPOSALS_PER_REQUEST, Api
from provisa_dagster.catalogs.datahub.ingested import Finder
from provisa_dagster.catalogs.datahub.marks import Owner
from provisa_dagster.catalogs.datahub.proposals import Live
from provisa_dagster.catalogs.datahub.respelling import Found, Missing
from provisa_dagster.catalogs.protocol import Bindings, Body
from provisa_dagster.catalogs.results import Fate, NotYet, Receipt, Result, one_by_one
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.transport.failures import Refused


class Delivery:
    def __init__(self, api: Api, finder: Finder, owner: Owner, names: urns.Urns) -> None:
        self._api = api
        self._finder = finder
        self._owner = owner
        self._names = names

    def push_results(
        self, snapshot: Snapshot, results: Sequence[Result], bound: Bindings
    ) -> Iterator[Receipt]:
        for some in chunks(results, PROPOSALS_PER_REQUEST):
            yield from self._push(snapshot, some, bound)

    def _push(
        self, snapshot: Snapshot, results: Sequence[Result], bound: Bindings
    ) -> Iterator[Receipt]:
        urn_of = {each.assertion: self._names.assertion(each.assertion) for each in results}
        places = self._finder.tables(snapshot, (each.table for each in urn_of), self._names, bound)
        live = self._api.read("assertion", urn_of.values(), ("assertionInfo", "status"))
        events: dict[Result, Body] = {}

        def prepare(result: Result) -> None:
            assertion = result.assertion
            events[result] = self._event(result, places[assertion.table], live[urn_of[assertion]])

        yield from (x for x in one_by_one(results, prepare) if x.fate is not Fate.DELIVERED)
        try:
            if events:
                self._api.propose(list(events.values()))
        except Refused:  # one event spoils a batch
            yield from one_by_one(events, lambda result: self._api.propose([events[result]]))
        else:
            yield from map(Receipt, events)

    def _event(self, result: Result, place: Found | Missing, live: Live) -> Body:
        dataset = assertions.subject(place, result.assertion.column)["entity"]
        info = live["assertionInfo"]
        if info and self._owner.record_in(info) is None:
            raise Refused(f"the assertion {live.urn} does not carry our mark")
        if info.get("customAssertion", {}).get("entity") != dataset or live["status"].get(
            "removed"
        ):
            raise NotYet(f"the assertion {live.urn} is not on its dataset yet")
        return assertions.run_event(result, live.urn, dataset)
