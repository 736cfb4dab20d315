"""A model that somebody other than the operator can write: one in a database or behind an API."""

from collections.abc import Collection
from threading import RLock
from typing import Protocol

from provisa_dagster.model.build import AllowedVariables, build_model
from provisa_dagster.model.collector import collector_paused
from provisa_dagster.model.document import Document
from provisa_dagster.model.types import Model

_NO_INCLUDES = (
    "A model in a database or behind an API cannot include a file. "
    "Load it with `model import`, which merges what it includes."
)


class Remote(Protocol):
    """Constructing one does no I/O."""

    def read(self) -> tuple[str | None, Document]:
        """All of one revision, with the org's id if the location decides it."""

    def revision(self) -> str: ...


class RemoteSource:
    """It holds no connection between two calls."""

    def __init__(self, remote: Remote, allowed: AllowedVariables) -> None:
        self._remote = remote
        self._allowed = allowed
        self._lock = RLock()
        self._model: Model | None = None
        self._allowed_then: Collection[str] = ()

    def load(self) -> Model:
        with self._lock:
            if self._model is None or not self._is_current(self._model):
                self._model = None
                org, document = self._remote.read()
                self._model = build_untrusted(document, org, self._allowed)
                self._allowed_then = self._allowed(self._model.org)
            return self._model

    def document(self) -> Document:
        with self._lock:
            return self._remote.read()[1].untrusted()

    def revision(self) -> str:
        with self._lock:
            return self._remote.revision()

    def clear_cache(self) -> None:
        self._model = None

    def close(self) -> None:
        self.clear_cache()

    def _is_current(self, model: Model) -> bool:
        return model.revision == self.revision() and self._allowed(model.org) == self._allowed_then


def build_untrusted(document: Document, org: str | None, allowed: AllowedVariables) -> Model:
    """`includes` is an error, since to skip a file could drop the rules in it."""
    found = [document.problem(("includes",), _NO_INCLUDES)] if document.data.get("includes") else []
    with collector_paused():
        return build_model(document.untrusted(), org, found, allowed=allowed)
