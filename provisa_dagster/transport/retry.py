"""When to send a request again, and how long to wait first."""

import random
import time
from email.utils import parsedate_to_datetime

import httpx

LONGEST_WAIT_SECONDS = 120.0
_FIRST_WAIT_SECONDS = 0.1
_LONGEST_BACKOFF_SECONDS = 8.0
# The request was turned away before anything acted on it.
TURNED_AWAY = frozenset({429, 503})
_PASSING = TURNED_AWAY | {408, 500, 502, 504}


def is_passing(response: httpx.Response) -> bool:
    return response.status_code in _PASSING


def retries_after(error: httpx.TransportError, retries: int, *, idempotent: bool) -> int:
    """How many retries this failure deserves. A dead or hung catalog should be told soon."""
    if isinstance(error, httpx.ConnectError):
        return min(retries, 3)
    if not idempotent:
        return 0
    return min(retries, 1) if isinstance(error, httpx.TimeoutException) else retries


def backoff(attempt: int) -> float:
    ceiling = min(_FIRST_WAIT_SECONDS * 2.0**attempt, _LONGEST_BACKOFF_SECONDS)
    return random.uniform(ceiling / 2, ceiling)


def asked_wait(response: httpx.Response) -> float:
    """`Retry-After`, in seconds or as a date; 0 when absent or unreadable."""
    asked = response.headers.get("Retry-After", "")
    try:
        return max(0.0, float(asked))
    except ValueError:
        pass
    try:
        return max(0.0, parsedate_to_datetime(asked).timestamp() - time.time())
    except ValueError:
        return 0.0
