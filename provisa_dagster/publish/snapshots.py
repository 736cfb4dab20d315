"""Builds each distinct snapshot of a revision once, however many targets share it."""

import threading
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from provisa_dagster.model.types import EVERY, Model
from provisa_dagster.orgs.target import Target
from provisa_dagster.publish.exposure import Exposure, last_edges
from provisa_dagster.publish.reported import reported_checks
from provisa_dagster.snapshot.assertions import with_assertions
from provisa_dagster.snapshot.build import build_snapshot
from provisa_dagster.snapshot.types import Assertion
from provisa_dagster.snapshot.withheld import Scoped

if TYPE_CHECKING:
    from provisa_dagster.store.store import Store

_Scope = tuple[str, tuple[str, ...], bool]
NO_ROLE = "the target names no `role`, so nothing is sent; add the role whose view it should get"


class _Asserted(NamedTuple):
    plain: Scoped
    reported: tuple[Assertion, ...]
    scoped: Scoped


class Snapshots:
    def __init__(self, store: "Store | None" = None) -> None:
        self._store = store
        self._today = datetime.now(UTC).date()
        self._model: Model | None = None
        self._built: dict[_Scope, Scoped] = {}
        self._asserted: dict[_Scope, _Asserted] = {}
        self._lock = threading.Lock()

    def of(self, model: Model, target: Target, last: Exposure | None = None) -> Scoped:
        """`last` is what the target last showed, for views whose lineage is now unresolved."""
        if target.role is None:
            raise ValueError(NO_ROLE)
        scope = (target.role, tuple(sorted(target.catalog.domains)), target.every_table)
        scoped = self._scoped(model, scope, last)
        if target.pushes_quality and (reported := reported_checks(self._store, model.org)):
            scoped = self._asserting(model, scope, scoped, reported)
        return _with_locks(scoped, target.locked)

    def for_role(self, model: Model, role: str) -> Scoped:
        """In every domain."""
        return self._scoped(model, (role, (EVERY,), False), None)

    def _asserting(
        self, model: Model, scope: _Scope, plain: Scoped, reported: tuple[Assertion, ...]
    ) -> Scoped:
        """Checks come and go within a revision."""
        last = self._asserted.get(scope)
        if last is None or last.plain is not plain or last.reported != reported:
            last = _Asserted(plain, reported, with_assertions(model, plain, reported))
            self._asserted[scope] = last
        return last.scoped

    def _scoped(self, model: Model, scope: _Scope, last: Exposure | None) -> Scoped:
        build = partial(build_snapshot, model, *scope[:2], today=self._today, every_table=scope[2])
        with self._lock:
            if model is not self._model:
                self._model, self._built, self._asserted = model, {}, {}
            if scope not in self._built:
                self._built[scope] = build()
            scoped = self._built[scope]
            troubled = dict.fromkeys(warning.asset for warning in scoped.warnings)
            if edges := last_edges(last or {}, troubled):
                return build(last_edges=edges)
            return scoped


def _with_locks(scoped: Scoped, locked: frozenset[str]) -> Scoped:
    """A lock only marks a table that is published anyway, so it holds back no withholding."""
    if not locked:
        return scoped
    tables = (replace(t, locked=True) if t.name in locked else t for t in scoped.snapshot.tables)
    return replace(scoped, snapshot=replace(scoped.snapshot, tables=tuple(tables)))
