"""Reads that many threads need and only one should make."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Once(Generic[Value]):
    """Keeps what `read` answers for each key. A failure is not kept."""

    def __init__(self, read: Callable[[str], Value]) -> None:
        self._read = read
        self._locks: dict[str, threading.Lock] = {}
        self.known: dict[str, Value] = {}

    def __call__(self, key: str) -> Value:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self.known:
                self.known[key] = self._read(key)
            return self.known[key]
