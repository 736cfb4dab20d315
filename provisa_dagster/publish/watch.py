"""Notices that a model, its settings or the orgs file changed, and records it."""

import logging
import threading
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.listing import orgs_file, read_orgs
from provisa_dagster.orgs.org import Org
from provisa_dagster.orgs.outline import Outline, outline_of, save_outline, stored_outlines
from provisa_dagster.orgs.served import entry_of, remembered_orgs
from provisa_dagster.problems import BadInput, OutOfReach
from provisa_dagster.publish.faults import describe_fault
from provisa_dagster.sources.location import Kind, kind_of
from provisa_dagster.sources.open import open_source
from provisa_dagster.store.changes import Change, add_change, take_change, untaken_changes
from provisa_dagster.store.deliveries import NO_CATALOG, open_deliveries, withdraw
from provisa_dagster.store.outlines import delete_outline
from provisa_dagster.store.store import Store

FIRST_SEEN = "first seen"
STILL_SECONDS = 0.25
"""A revision counts once two reads this far apart agree, so a file being written is left alone."""
_SOONEST_LOOK_SECONDS = {Kind.FILES: 0.2, Kind.DATABASE: 1.0, Kind.API: 5.0}
_LATEST_LOOK_SECONDS = 5.0
_SHARE_OF_A_CORE = 0.1
_THREAD_COST_SECONDS = 0.0003
_MOST_LOOKS_AT_ONCE = 8
_SLOW_LOOK_SECONDS = 5.0
_log = logging.getLogger(__name__)


class Watch:
    """Each org is looked at on a thread of its own, so a slow source holds up no other."""

    def __init__(self, store: Store) -> None:
        self.listing_problem: str | None = None
        self._store = store
        self._orgs: dict[str, OrgWatch] = {}
        self._listing: tuple[Path, str] | None = None
        self._listed = False

    def poll(self) -> None:
        """Start the looks that are due, and return at once."""
        self._follow_listing()
        waiting: dict[str, dict[int, Change]] = defaultdict(dict)
        for number, change in untaken_changes(self._store).items():
            if change.org in self._orgs:
                waiting[change.org][number] = change
            elif self._listed:
                take_change(self._store, number, (), _unlisted(change.org))
        moment = time.monotonic()
        looking = [each for each in self._orgs.values() if each.looking]
        room = _MOST_LOOKS_AT_ONCE - sum(
            moment - each.looked_at < _SLOW_LOOK_SECONDS for each in looking
        )
        due = [
            each
            for name, each in self._orgs.items()
            if not each.looking and moment > each.next_look(len(self._orgs), name in waiting)
        ]
        # Reading an unchanged source is quick, so only looks at new orgs wait for room.
        for each in due:
            if each.has_looked or (room := room - 1) >= 0:
                each.start_look(waiting.get(each.name, {}))

    @property
    def settled(self) -> bool:
        """Whether every org has had its first look, or is too slow to wait for."""
        slow_since = time.monotonic() - _SLOW_LOOK_SECONDS
        return all(
            each.has_looked or (each.looking and each.looked_at < slow_since)
            for each in self._orgs.values()
        )

    def _follow_listing(self) -> None:
        try:
            path = orgs_file()
            listing = (path, open_source(str(path)).revision())
            if listing == self._listing:
                return
            self._listing = listing
            orgs = read_orgs(path)
        except BadInput as error:
            if self.listing_problem != str(error):
                _log.warning(
                    "The orgs file cannot be used, so the orgs stay as they are: %s", error
                )
            self.listing_problem = str(error)
            if not self._orgs:
                self._adopt(remembered_orgs(self._store))
            return
        self._listing = None  # until the store has followed
        self._adopt(orgs)
        for name in stored_outlines(self._store).keys() - orgs.keys():
            delete_outline(self._store, name)
        for name in {each.org for each in open_deliveries(self._store)} - orgs.keys():
            withdraw(self._store, name, (), _unlisted(name))
        self._listing, self._listed, self.listing_problem = listing, True, None

    def _adopt(self, orgs: dict[str, Org]) -> None:
        before, self._orgs = self._orgs, {}
        for name, org in orgs.items():
            same = name in before and before[name].org == org
            self._orgs[name] = before.pop(name) if same else OrgWatch(self._store, name, org)
        for each in before.values():
            each.dropped = True


class OrgWatch:
    def __init__(self, store: Store, name: str, org: Org) -> None:
        self.name = name
        self.org = org
        self.looking = self.has_looked = self.dropped = False
        self.looked_at = float("-inf")
        self._store = store
        self._loader = OrgLoader(org)
        self._soonest = _SOONEST_LOOK_SECONDS[kind_of(org.model)]
        self._revision: str | None = None
        self._cost = 0.0
        self._fault: str | None = None

    def next_look(self, orgs: int, asked: bool) -> float:
        """Many or large models are read less often, so that watching stays cheap."""
        soonest, latest = self._soonest, _LATEST_LOOK_SECONDS
        if self._fault:
            return self.looked_at + latest
        pause = (self._cost + _THREAD_COST_SECONDS) * orgs / _SHARE_OF_A_CORE
        return self.looked_at + (0 if asked else min(max(pause, soonest), latest))

    def start_look(self, waiting: dict[int, Change]) -> None:
        self.looking, self.looked_at = True, time.monotonic()
        threading.Thread(target=self._look_safely, args=(waiting,), daemon=True).start()

    def look(self, waiting: dict[int, Change]) -> None:
        """Bring the outline up to date, then take the records that were waiting before that."""
        began = time.thread_time()
        revision = self._loader.revision()
        self._cost = time.thread_time() - began
        if revision == self._revision and not waiting:
            return
        outline = stored_outlines(self._store, self.name).get(self.name)
        moved = not outline or (outline.revision, outline.entry) != (revision, entry_of(self.org))
        # What broke a model may lie outside it, such as a variable that was not set.
        if outline is None or moved or outline.problem:
            last, outline = outline, self._outline_if_still(revision, outline)
            if outline is None or self.dropped:
                return
            if moved or not outline.problem:
                seen = last is not None and last.revision is not None
                change = Change(self.name, "the model changed" if seen else FIRST_SEEN)
                # The record goes first: a crash between the two then repeats it, and loses none.
                waiting = waiting | {add_change(self._store, change): change}
            save_outline(self._store, outline)
        self._take(waiting, outline)
        self._revision = revision

    def _look_safely(self, waiting: dict[int, Change]) -> None:
        try:
            self.look(waiting)
            self._fault = None
        except Exception as error:
            known = isinstance(error, BadInput | OutOfReach)
            fault = str(error) if known else describe_fault(error)
            if fault != self._fault:
                _log.warning("Cannot watch the org %s: %s", self.name, fault)
            self._fault = fault
        finally:
            self.has_looked, self.looking = True, False

    def _outline_if_still(self, revision: str, last: Outline | None) -> Outline | None:
        """The parse fills the wait between the two reads. Its model is let go at once."""
        still_at = time.monotonic() + STILL_SECONDS
        outline = outline_of(self.name, OrgLoader(self.org), last)
        time.sleep(max(still_at - time.monotonic(), 0))
        if self._loader.revision() != revision:
            return None
        return replace(outline, revision=revision, entry=entry_of(self.org))

    def _take(self, waiting: dict[int, Change], outline: Outline) -> None:
        refusal = outline.problem or outline.refusal
        keep = [NO_CATALOG] if refusal else list(outline.providers)
        withdraw(self._store, self.name, keep, refusal or "a target was removed meanwhile")
        for number, change in waiting.items():
            if refusal:
                take_change(self._store, number, () if outline.refusal else keep, refusal)
            elif unknown := sorted(set(change.catalogs) - set(keep)):
                why = f"the org '{self.name}' has no target '{unknown[0]}'"
                take_change(self._store, number, (), why)
            else:
                take_change(self._store, number, set(change.catalogs or keep))


def _unlisted(org: str) -> str:
    return f"the orgs file has no org '{org}'"
