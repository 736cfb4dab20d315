"""Keeps a few child processes running, and takes them all along when it ends."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

_GRACE_SECONDS = 10.0
_POLL_SECONDS = 0.2
_RESTART_SECONDS = (1.0, 30.0)
_STABLE_SECONDS = 60.0
_PROBES = 5
# Kills the child's process group once our end of its stdin closes, as when we are killed.
_TETHER = 'exec 3<&0; (trap "" TERM; read _ <&3; kill -s KILL 0) & exec "$@" </dev/null 3<&-'


@dataclass(frozen=True)
class Child:
    name: str
    command: Sequence[str]
    ready: Callable[[], bool] = lambda: True
    first: bool = False
    """The children after it start only once it is ready."""
    works: Callable[[], bool] = lambda: True
    """It is restarted when this stays false for `patience` seconds."""
    patience: float = 45.0


class Supervisor:
    def __init__(
        self, children: Sequence[Child], environment: Mapping[str, str], tell: Callable[[str], None]
    ) -> None:
        self._processes = [_Process(child, environment, tell) for child in children]
        self._stop = threading.Event()

    def run(self, on_ready: Callable[[], None]) -> None:
        """Until SIGINT, SIGTERM or SIGHUP. Raises `ChildProcessError` if one ends before ready."""
        signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        before = [signal.signal(each, lambda *_: self._stop.set()) for each in signals]
        try:
            for process in self._processes:
                process.start()
                if process.child.first and not self._await([process]):
                    return
            if self._await(self._processes):
                on_ready()
            while not self._stop.wait(_POLL_SECONDS):
                for process in self._processes:
                    process.revive()
        finally:
            for process in self._processes:
                process.interrupt()
            until = time.monotonic() + _GRACE_SECONDS
            for process in self._processes:
                process.end(until)
            for each, handler in zip(signals, before, strict=True):
                signal.signal(each, handler)

    def _await(self, processes: Sequence["_Process"]) -> bool:
        waiting = list(processes)
        while waiting := [each for each in waiting if not each.child.ready()]:
            for process in processes:
                if (status := process.status()) is not None:
                    raise ChildProcessError(f"{process.child.name} ended with status {status}")
            if self._stop.wait(_POLL_SECONDS):
                return False
        return True


class _Process:
    def __init__(
        self, child: Child, environment: Mapping[str, str], tell: Callable[[str], None]
    ) -> None:
        self.child = child
        self._environment = environment
        self._tell = tell
        self._popen: subprocess.Popen[bytes] | None = None
        self._start_at = 0.0
        self._pause = 0.0
        self._worked_at = self._probed_at = 0.0

    def start(self) -> None:
        self._start_at = self._worked_at = time.monotonic()
        self._popen = subprocess.Popen(
            ["/bin/sh", "-c", _TETHER, "sh", *self.child.command],
            stdin=subprocess.PIPE,
            stdout=2,
            env=self._environment,
            start_new_session=True,
        )

    def status(self) -> int | None:
        return self._popen.poll() if self._popen else None

    def revive(self) -> None:
        if fault := self._fault():
            self.end(0)
            shortest, longest = _RESTART_SECONDS
            stable = time.monotonic() - self._start_at > _STABLE_SECONDS
            self._pause = shortest if stable else min(max(self._pause * 2, shortest), longest)
            self._start_at = time.monotonic() + self._pause
            self._tell(f"{self.child.name} {fault}; starting it again")
        if self._popen is None and time.monotonic() >= self._start_at:
            self.start()

    def _fault(self) -> str | None:
        if (status := self.status()) is not None:
            return f"ended with status {status}"
        moment = time.monotonic()
        if self._popen is None or moment < self._probed_at + self.child.patience / _PROBES:
            return None
        if self.child.works():
            self._worked_at = moment
        self._probed_at = moment
        return "stopped working" if moment > self._worked_at + self.child.patience else None

    def interrupt(self) -> None:
        self._signal(signal.SIGTERM)

    def end(self, until: float) -> None:
        if self._popen is None:
            return
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(max(until - time.monotonic(), 0))
        self._signal(signal.SIGKILL)
        self._popen.communicate()
        self._popen = None

    def _signal(self, number: int) -> None:
        if self._popen is not None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._popen.pid, number)
