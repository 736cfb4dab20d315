"""A catalog in memory that fails on request, for what the engine does whatever the provider."""

import threading
import time
from collections import Counter

from provisa_dagster.catalogs.protocol import Health, Item, Limits, Outcome, Reach
from provisa_dagster.names import mentions
from provisa_dagster.publish.bookkeeping import Books
from provisa_dagster.publish.dispatch import Stopped
from provisa_dagster.publish.plan import binding_of, make_plan
from provisa_dagster.publish.reconcile import Reconciler
from provisa_dagster.publish.report import TargetReport
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.snapshot.withheld import Cause, Scoped


def table(name, version=1, *, columns=(), **more):
    named = mentions.table_with_columns(name, columns)
    return Item(name, "table", {"version": version}, name, named, **more)


def container(name):
    return Item(name, "schema", {}, name, frozenset({mentions.domain(name)}))


class Scripted:
    def __init__(self, ledger):
        self.ledger = ledger
        self.limits = Limits()
        self.held = {}
        self.raises = {}
        """By key: raised for any batch that holds it, before anything of the batch lands."""
        self.answers = {}
        self.listing_raises = None
        self.down = False
        self.calls = []
        self.busiest_lock = 0
        self._in_use = Counter()
        self._lock = threading.Lock()

    def publish(self, items, *, withheld=(), allow_mass_retire=False):
        self.calls, self._items = [], items
        scoped = Scoped(Snapshot("acme", "reader"), dict.fromkeys(withheld, Cause.NOT_GRANTED))
        books, report = Books(self.ledger), TargetReport("main", "scripted")
        reconciler = Reconciler(self, self.limits, 4, books, report, lambda *_: None)
        try:
            plan = make_plan(self, scoped, books.bound)
            reconciler.publish(plan, allow_mass_retire=allow_mass_retire)
        except Stopped as stop:
            report.stop(str(stop))
        books.save()
        return report

    def order(self, verb):
        return [key for did, keys in self.calls if did == verb for key in keys]

    def items(self, snapshot):
        return self._items

    def check(self):
        return Health(Reach.UNREACHABLE, "it is down") if self.down else Health()

    def owned(self):
        if self.listing_raises:
            raise self.listing_raises
        return [binding_of(item, written=False) for item in self.held.values()]

    def write(self, items, bound):
        assert all(item.key in self.ledger.bindings() for item in items), "not recorded first"
        self._begin("write", items)
        for item in items:
            if item.key not in self.answers:
                self.held[item.key] = item
            yield self.answers.get(item.key, Outcome(item.key, remote_id=f"id-{item.key}"))

    def retire(self, bindings, *, withheld):
        self.calls.append(("withhold" if withheld else "retire", [each.key for each in bindings]))
        for binding in bindings:
            if error := self.raises.get(f"retire {binding.key}"):
                raise error
            self.held.pop(binding.key, None)
            yield Outcome(binding.key)

    def _begin(self, verb, batch):
        self.calls.append((verb, [each.key for each in batch]))
        if locks := {lock for each in batch for lock in each.locks}:
            with self._lock:
                self._in_use.update(locks)
                self.busiest_lock = max(self.busiest_lock, *self._in_use.values())
            time.sleep(0.005)
            with self._lock:
                self._in_use.subtract(locks)
        for each in batch:
            if each.key in self.raises:
                raise self.raises[each.key]
