"""One target's bindings during a publish: current in memory, and saved to the store in batches."""

import time
from collections.abc import Iterable
from dataclasses import replace

from provisa_dagster.catalogs.protocol import Binding, Item
from provisa_dagster.publish.bodies import remembered
from provisa_dagster.publish.plan import binding_of
from provisa_dagster.store.ledger import Ledger

_SAVE_EVERY_SECONDS = 1.0


class Books:
    """A crash can lose a second of confirmations, which costs a rewrite, but never a key."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.bound = ledger.bindings()
        self._unsaved: dict[str, Binding | None] = {}
        self._saved_at = time.monotonic()

    def intend(self, items: Iterable[Item]) -> set[str]:
        """Record the keys that are new before they are written, and return them."""
        new = {i.key: binding_of(i, written=False) for i in items if i.key not in self.bound}
        self.bound.update(new)
        self._unsaved.update(new)
        self.save()
        return set(new)

    def confirm(self, item: Item, remote_id: str | None) -> None:
        before = self.bound[item.key]
        binding = binding_of(item, remote_id or before.remote_id)
        binding = self.bound[item.key] = replace(binding, body=remembered(item.body))
        if binding != before:
            self._note(item.key, binding)

    def discover(self, found: Iterable[Binding]) -> None:
        """Add what only the catalog remembered. It is not saved, since the catalog has it."""
        for binding in found:
            self.bound.setdefault(binding.key, binding)

    def forget(self, key: str) -> None:
        self.bound.pop(key, None)
        self._note(key, None)

    def save(self) -> None:
        self._ledger.record([binding for binding in self._unsaved.values() if binding])
        self._ledger.forget([key for key, binding in self._unsaved.items() if binding is None])
        self._unsaved.clear()
        self._saved_at = time.monotonic()

    def _note(self, key: str, binding: Binding | None) -> None:
        self._unsaved[key] = binding
        if time.monotonic() - self._saved_at > _SAVE_EVERY_SECONDS:
            self.save()
