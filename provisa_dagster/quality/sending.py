"""Hands results to a client on threads: a table's in order, and each with one receipt."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from provisa_dagster.catalogs.chunks import chunks
from provisa_dagster.catalogs.protocol import Bindings
from provisa_dagster.catalogs.results import Fate, Receipt, Result, ResultTaker
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.transport.failures import Refused
from provisa_dagster.transport.halt import checkpoint

_AT_ONCE = 100


class Sender:
    def __init__(
        self,
        client: ResultTaker,
        snapshot: Snapshot,
        bound: Bindings,
        keep: Callable[[list[Receipt]], None],
    ) -> None:
        """`keep` is called from any thread, also with what arrived before a failure."""
        self._client = client
        self._snapshot = snapshot
        self._bound = bound
        self._keep = keep

    def send(self, results: Sequence[Result], connections: int) -> None:
        """Raises the first `CatalogError` once every thread has ended."""
        lane_of: dict[str, int] = {}
        lanes: dict[int, list[Result]] = {}
        for each in results:
            lane = lane_of.setdefault(each.assertion.table, len(lane_of) % connections)
            lanes.setdefault(lane, []).append(each)
        with ThreadPoolExecutor(connections, "push") as pool:
            sent = [pool.submit(copy_context().run, self._lane, each) for each in lanes.values()]
        for future in sent:
            future.result()

    def _lane(self, results: list[Result]) -> None:
        stalled: set[str] = set()
        for chunk in chunks(results, _AT_ONCE):
            # A later result must not overtake one that is still owed.
            some = [each for each in chunk if each.assertion.check_id not in stalled]
            receipts: list[Receipt] = []
            try:
                for receipt in self._receipts(some):
                    receipts.append(receipt)
            finally:
                self._keep(receipts)
            owed = (each for each in receipts if each.fate is Fate.UNAVAILABLE)
            stalled.update(each.result.assertion.check_id for each in owed)

    def _receipts(self, results: list[Result]) -> Iterator[Receipt]:
        if not results:
            return
        checkpoint()
        unanswered = dict.fromkeys(results)
        try:
            for receipt in self._client.push_results(self._snapshot, results, self._bound):
                unanswered.pop(receipt.result, None)
                yield receipt
        except Refused as error:
            rest = list(unanswered)
            if len(results) == 1:
                yield from (Receipt(each, Fate.REFUSED, str(error)) for each in rest)
            else:
                for each in rest:
                    yield from self._receipts([each])
            return
        for each in unanswered:
            yield Receipt(each, Fate.UNAVAILABLE, "the catalog did not take it yet")
