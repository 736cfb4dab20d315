"""Follows a catalog's asynchronous job, operation or statement to its end."""

import time
from collections.abc import Callable
from typing import TypeVar

from provisa_dagster.transport.failures import Unavailable
from provisa_dagster.transport.halt import pause

_FIRST_WAIT_SECONDS = 0.01
_GROWTH = 2

End = TypeVar("End")


class StillRunning(Unavailable):
    """We stopped waiting. The catalog may yet finish the work."""


def follow(
    ended: Callable[[], End | None], *, what: str, seconds: float, longest_wait: float = 2.0
) -> End:
    """Call `ended`, at once and then ever less often, until it answers with anything but None.

    After `seconds` it raises `StillRunning`, whose message starts with `what`.
    """
    deadline = time.monotonic() + seconds
    wait = _FIRST_WAIT_SECONDS
    while (end := ended()) is None:
        left = deadline - time.monotonic()
        if left <= 0:
            raise StillRunning(f"{what} had not ended after {seconds:g} seconds")
        pause(min(wait, left))
        wait = min(wait * _GROWTH, longest_wait)
    return end
