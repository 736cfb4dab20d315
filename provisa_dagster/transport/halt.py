"""Lets the engine stop a client between two requests, without the client knowing why."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from provisa_dagster.transport.failures import Halted

_reason_to_stop: ContextVar[Callable[[], str | None]] = ContextVar("halt", default=lambda: None)
_NAP_SECONDS = 0.2


@contextmanager
def halting_when(reason_to_stop: Callable[[], str | None]) -> Iterator[None]:
    token = _reason_to_stop.set(reason_to_stop)
    try:
        yield
    finally:
        _reason_to_stop.reset(token)


def checkpoint() -> None:
    """Call before each request that does not go through `Http`."""
    if reason := _reason_to_stop.get()():
        raise Halted(reason)


def pause(seconds: float) -> None:
    """Sleep, as between two polls of a job, unless the publish must stop."""
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        checkpoint()
        time.sleep(min(left, _NAP_SECONDS))
    checkpoint()
