"""Lets the engine stop a client between two requests, without the client knowing why."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from provisa_dagster.transport.failures import Halted

_reason_to_stop: ContextVar[Callable[[], str | None]] = ContextVar("halt", default=lambda: None)
_NAP_SECONDS = 0.2
_T = TypeVar("_T")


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


def interruptible(work: Callable[[], _T], interrupt: Callable[[], None]) -> _T:
    """For a native driver's call, during which neither a halt nor a signal would be noticed."""
    checkpoint()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(work)
        try:
            while wait([running], _NAP_SECONDS).not_done:
                checkpoint()
        except BaseException:
            interrupt()
            raise
    return running.result()
