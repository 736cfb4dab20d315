"""Asks our own code server to load the definitions again."""

import logging
import threading
import time

import dagster as dg

_RETRY_SECONDS = 30
_log = logging.getLogger(__name__)


class Reloader:
    """A reload ends this process. If it is still here after a while, the reload failed."""

    def __init__(self) -> None:
        self._asking: threading.Thread | None = None
        self._not_before = 0.0

    def ask(self, context: dg.SensorEvaluationContext) -> None:
        # A server that the daemon runs for itself has no client, and is restarted every minute.
        create_client = getattr(context.code_location_origin, "create_client", None)
        busy = self._asking is not None and self._asking.is_alive()
        if create_client is None or busy or time.monotonic() < self._not_before:
            return

        def reload() -> None:
            try:
                create_client().reload_code(timeout=180)
            except Exception as error:
                _log.warning("Reload the code location to pick up the orgs' changes (%s)", error)
            self._not_before = time.monotonic() + _RETRY_SECONDS

        self._asking = threading.Thread(target=reload, daemon=True)
        self._asking.start()
