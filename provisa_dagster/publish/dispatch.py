"""Sends batches on threads, and turns whatever happens into one outcome per item."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from queue import SimpleQueue

from provisa_dagster.catalogs.protocol import Client, Outcome, Status
from provisa_dagster.publish.faults import describe_fault
from provisa_dagster.publish.ordering import Work
from provisa_dagster.transport.failures import CatalogError, Halted, Refused, Unauthorized
from provisa_dagster.transport.halt import checkpoint

# After this many batches in a row found the catalog unavailable, ask whether it is there at all.
_DOUBT_AFTER = 8


class Stopped(Exception):
    """The target can go no further."""


class Dispatcher:
    def __init__(self, client: Client, connections: int) -> None:
        self._client = client
        self._connections = connections
        self._stop: str | None = None
        self._unavailable_in_a_row = 0

    def run(
        self, batches: Sequence[list[Work]], send: Callable[[list[Work]], Iterable[Outcome]]
    ) -> Iterator[list[Outcome]]:
        """Yields each batch's outcomes as it ends. Raises `Stopped` once those in flight have."""
        waiting = deque(batches)
        running: dict[Future[list[Outcome]], set[str]] = {}
        ended: SimpleQueue[Future[list[Outcome]]] = SimpleQueue()
        with ThreadPoolExecutor(self._connections, "publish") as pool:
            while running or (waiting and not self._stop):
                # More than the pool runs, so that no thread idles while outcomes are recorded.
                while len(running) < 2 * self._connections and not self._stop:
                    batch = _next_unlocked(waiting, set().union(*running.values()))
                    if batch is None:
                        break
                    future = pool.submit(copy_context().run, self._deliver, batch, send)
                    running[future] = _locks(batch)
                    future.add_done_callback(ended.put)
                future = ended.get()
                del running[future]
                yield future.result()
                self._watch(future.result())
        if self._stop:
            raise Stopped(self._stop)

    def _deliver(
        self, batch: list[Work], send: Callable[[list[Work]], Iterable[Outcome]]
    ) -> list[Outcome]:
        if self._stop:
            return []
        answered: dict[str, Outcome] = {}
        failure: CatalogError = Refused("the provider gave no answer for it")
        divisible = False
        try:
            checkpoint()
            for outcome in send(batch):
                answered[outcome.key] = outcome
        except CatalogError as error:
            failure, divisible = error, isinstance(error, Refused)
        except Exception as error:
            failure = Refused(describe_fault(error))
        outcomes = [answered[each.key] for each in batch if each.key in answered]
        rest = [each for each in batch if each.key not in answered]
        if isinstance(failure, Unauthorized):
            self._stop = self._stop or f"the catalog refused the credential ({failure})"
        elif isinstance(failure, Halted):
            self._stop = self._stop or str(failure)
        elif divisible and (half := len(rest) // 2):
            outcomes += self._deliver(rest[:half], send) + self._deliver(rest[half:], send)
        else:
            outcomes += [Outcome.failed(each.key, failure) for each in rest]
        return outcomes

    def _watch(self, outcomes: list[Outcome]) -> None:
        """Give up on a catalog that went down, rather than retry each of its items in turn."""
        unavailable = all(outcome.status is Status.UNAVAILABLE for outcome in outcomes)
        self._unavailable_in_a_row = self._unavailable_in_a_row + 1 if unavailable else 0
        if self._unavailable_in_a_row >= _DOUBT_AFTER and not self._stop:
            self._unavailable_in_a_row = 0
            try:
                health = self._client.check()
                self._stop = None if health.ok else health.message
            except CatalogError as error:
                self._stop = str(error)


def _locks(batch: list[Work]) -> set[str]:
    return {lock for each in batch for lock in each.locks}


def _next_unlocked(waiting: deque[list[Work]], held: set[str]) -> list[Work] | None:
    """Take the first batch that holds none of these locks; those passed over go to the back."""
    for _ in range(len(waiting)):
        if held.isdisjoint(_locks(waiting[0])):
            return waiting.popleft()
        waiting.rotate(-1)
    return None
