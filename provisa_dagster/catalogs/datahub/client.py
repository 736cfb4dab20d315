"""Reads a batch of entities, and proposes only the aspects that differ."""

import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from provisa_dagster.catalogs.attach import INGESTED_COLUMNS_STAY
from provisa_dagster.catalogs.datahub import assertions, kinds, locks, marks, urns
from provisa_dagster.catalogs.datahub.api import PROPOSALS_PER_REQUEST, Api, is_conflict, where
from provisa_dagster.catalogs.datahub.changes import Change, Editor, left_out
from provisa_dagster.catalogs.datahub.delivery import Delivery
from provisa_dagster.catalogs.datahub.ingested import Finder
from provisa_dagster.catalogs.datahub.kinds import KINDS
from provisa_dagster.catalogs.datahub.labels import Labels
from provisa_dagster.catalogs.datahub.proposals import Live
from provisa_dagster.catalogs.datahub.reading import Reading
from provisa_dagster.catalogs.datahub.respelling import Found, Missing, Respelling
from provisa_dagster.catalogs.protocol import (
    Binding,
    Bindings,
    Health,
    Item,
    Outcome,
    Skipped,
    Status,
)
from provisa_dagster.catalogs.results import ASSERTION, NoMatch
from provisa_dagster.transport.failures import CatalogError, Refused

_OLDEST_RELEASE = (1, 3)
_OLDEST_TO_ATTACH = (1, 6)
_REREADS = 3
_OUR_TYPES = (
    "DATASET",
    "TAG",
    "DOMAIN",
    "DATA_PRODUCT",
    "GLOSSARY_NODE",
    "GLOSSARY_TERM",
    "ASSERTION",
)
_DOMAIN_KEPT = "emptied and renamed but not deleted, since others have put their own work in it"


class DataHubClient:
    def __init__(self, api: Api, owner: marks.Owner, names: urns.Urns, *, adopts: bool) -> None:
        self._api = api
        self._owner = owner
        self._adopts = adopts
        self._attaches = bool(names.attach)
        self._finder = Finder(api, owner)
        self._labels = Labels(api, owner)
        self.read_back = Reading(api, self._finder, self._labels, owner, names).read_back
        self.push_results = Delivery(api, self._finder, owner, names).push_results
        self._annotated: dict[str, Item] = {}
        """By the URN of an ingested dataset, the item that this publish put on it."""

    def check(self) -> Health:
        try:
            release = self._api.release()
            self._api.account()
        except CatalogError as error:
            return Health.failed(error)
        warnings = [INGESTED_COLUMNS_STAY] * self._attaches
        needed = _OLDEST_TO_ATTACH if self._attaches else _OLDEST_RELEASE
        numbers = re.match(r"v(\d+)\.(\d+)", release)
        if numbers and (int(numbers[1]), int(numbers[2])) < needed:
            lacks = "lacks the fields that tell our entries from a steward's"
            warnings.append(f"DataHub {release} {lacks}; upgrade to {needed[0]}.{needed[1]}")
        return Health(warnings=tuple(warnings))

    def survey(self, items: Sequence[Item]) -> Iterator[Skipped]:
        attached = [item for item in items if item.kind == kinds.ATTACHED]
        places = self._finder.find((item.key for item in attached), {})
        for item in attached:
            respelling = Respelling(places, {})
            if isinstance(place := places[item.key], Missing):
                yield Skipped(item.asset, place.reason, mendable=True)
            elif respelling.aspects(item.body) and respelling.lacking:
                yield Skipped(item.asset, left_out(respelling.lacking))

    def owned(self) -> Iterator[Binding]:
        hits = self._api.search(
            _OUR_TYPES,
            [self._ours(), where("customProperties", f"{marks.RETIRED}=true", negated=True)],
            [where("urn", f"urn:li:tag:{self._owner.namespace}.", "START_WITH")],
            [where("documentationAttributionSources", self._owner.source)],
        )
        unconfirmed = dict.fromkeys(hits)
        placed = {item.key: urn for urn, item in self._annotated.items()}
        for kind in KINDS.values():
            found = [urn for urn in unconfirmed if urns.entity_type(urn) == kind.entity]
            for urn, live in self._api.read(kind.entity, found, [kind.marked_in]).items():
                record = self._owner.record_in(live[kind.marked_in])
                if record and "key" in record:
                    del unconfirmed[urn]
                    binding = marks.binding_from(record, urn)
                    # Under a key of its own, a dataset that its table has left is retired.
                    left = placed.get(binding.key, urn) != urn
                    yield replace(binding, key=f"left:{urn}") if left else binding

    def write(self, items: Sequence[Item], bound: Bindings) -> Iterator[Outcome]:
        if items[0].kind == ASSERTION:
            yield from self._write_assertions(items, bound)
            return
        expected = (urn for item in items for urn in item.body.get("attached", ()))
        places = self._finder.find(expected, bound)
        at: dict[str, Item] = {}
        for item in items:
            place = self._place(item, places)
            if isinstance(place, Missing):
                yield Outcome(item.key, Status.REFUSED, place.reason)
            else:
                at[place] = item
        editor = self._editor()
        yield from self._apply(
            items[0].kind,
            list(at),
            lambda live: editor.write(at[live.urn], live, Respelling(places, bound)),
            # A lock on an attached table keeps the crawler's text showing.
            also=(locks.TABLE, locks.FIELDS) * any("locked" in item.body for item in items),
        )

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterator[Outcome]:
        kind = bindings[0].kind
        unplaced = (each.key for each in bindings if kind == kinds.ATTACHED and not each.remote_id)
        places = self._finder.find(unplaced, {})
        at: dict[str, Binding] = {}
        for binding in bindings:
            place = places.get(binding.key)
            urn = binding.remote_id or (place.urn if isinstance(place, Found) else binding.key)
            if urn in self._annotated or at.setdefault(urn, binding) is not binding:
                yield Outcome(binding.key)  # another item has taken its place
        editor = self._editor()

        def emptied(live: Live) -> Change:
            if kind == ASSERTION:
                return self._delete_assertion(at[live.urn], live)
            change = editor.retire(at[live.urn], live, withheld=withheld)
            return self._delete(live, change) if kind == kinds.DOMAIN else change

        yield from self._apply(kind, list(at), emptied)

    def _write_assertions(self, items: Sequence[Item], bound: Bindings) -> Iterator[Outcome]:
        subjects = [item.body["about"] for item in items]
        places = self._finder.datasets({x["dataset"]: "attached" in x for x in subjects}, bound)
        at: dict[str, Item] = {}
        for item, about in zip(items, subjects, strict=True):
            try:
                at[item.key] = assertions.placed(item, places[about["dataset"]])
            except NoMatch as reason:
                yield Outcome(item.key, message=reason.about(assertions.check_of(item)))
        editor, as_it_is = self._editor(), Respelling({}, {})
        yield from self._apply(ASSERTION, list(at), lambda x: editor.write(at[x.urn], x, as_it_is))

    def _delete_assertion(self, binding: Binding, live: Live) -> Change:
        """Only a hard delete takes its run events, which name its dataset, along."""
        if live["assertionInfo"]:
            if self._owner.record_in(live["assertionInfo"]) is None:
                return Change(Outcome(binding.key, Status.NOT_OURS))
            self._api.delete(live.urn)
        return Change(Outcome(binding.key))

    def _place(self, item: Item, places: Mapping[str, Found | Missing]) -> str | Missing:
        if item.kind != kinds.ATTACHED:
            return item.key
        place = places[item.key]
        if isinstance(place, Missing):
            return place
        first = self._annotated.setdefault(place.urn, item)
        if first.key != item.key:
            return Missing(f"it matches the same dataset as {first.asset}: {place.urn}")
        return place.urn

    def _delete(self, domain: Live, emptying: Change) -> Change:
        """A domain has no soft delete, and a hard one takes along what others added."""
        if not emptying.proposals:
            return emptying
        key, others = emptying.outcome.key, self._ours(negated=True)
        held = ([where(field, domain.urn), others] for field in ("domains", "parentDomain"))
        if (
            not all(map(self._owner.wrote, domain["ownership"].get("owners", ())))
            or any(domain[aspect] for aspect in KINDS[kinds.DOMAIN].consulted)
            or next(self._api.search((), *held), None)
        ):
            return replace(emptying, outcome=Outcome(key, message=_DOMAIN_KEPT))
        self._api.delete(domain.urn)
        return Change(Outcome(key))

    def _apply(
        self,
        kind: str,
        targets: list[str],
        change_of: Callable[[Live], Change],
        also: Sequence[str] = (),
    ) -> Iterator[Outcome]:
        """A write that lost a race with another is worked out again from a new read."""
        entity, aspects = KINDS[kind].entity, (*KINDS[kind].written, *KINDS[kind].consulted, *also)
        waiting = dict.fromkeys(targets)
        for rereads_left in reversed(range(_REREADS + 1)):
            live = self._api.read(entity, waiting, aspects)
            try:
                for group in _requests({urn: change_of(live[urn]) for urn in waiting}):
                    if sent := [each for change in group.values() for each in change.proposals]:
                        self._api.propose(sent)
                    for urn, change in group.items():
                        del waiting[urn]
                        yield change.outcome
                return
            except Refused as error:
                if not (rereads_left and is_conflict(error)):
                    raise

    def _ours(self, *, negated: bool = False) -> dict[str, object]:
        return where("customProperties", f"{marks.OWNER}={self._owner.id}", negated=negated)

    def _editor(self) -> Editor:
        stamp = {"time": int(time.time() * 1000), "actor": self._actor}
        return Editor(self._owner, self._adopts, stamp, self._labels.name)

    @cached_property
    def _actor(self) -> str:
        return self._api.account()


def _requests(changes: Mapping[str, Change]) -> Iterator[dict[str, Change]]:
    """An entity's proposals stay in one request, so that its mark and its entries agree."""
    yield {urn: change for urn, change in changes.items() if not change.proposals}
    group: dict[str, Change] = {}
    size = 0
    for urn, change in changes.items():
        if size + len(change.proposals) > PROPOSALS_PER_REQUEST:
            yield group
            group, size = {}, 0
        if change.proposals:
            group[urn] = change
            size += len(change.proposals)
    yield group
