"""Keeps all threads of one client within a vendor's rate limit."""

import threading
import time

from provisa_dagster.transport.halt import pause


class Pace:
    def __init__(self, per_second: float) -> None:
        self._interval = 1 / per_second
        self._next_turn = 0.0
        self._lock = threading.Lock()

    def wait_turn(self) -> None:
        with self._lock:
            now = time.monotonic()
            turn = max(now, self._next_turn)
            self._next_turn = turn + self._interval
        pause(turn - now)
