"""Asks a catalog what it says of some tables. Whatever goes wrong, each table gets an answer."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from math import ceil
from typing import cast

from provisa_dagster.catalogs.abilities import ReadsBack
from provisa_dagster.catalogs.chunks import chunks
from provisa_dagster.catalogs.protocol import Bindings, Health
from provisa_dagster.catalogs.readback import Described, Reader, Readout, Unread
from provisa_dagster.orgs.effective import Effective
from provisa_dagster.orgs.target import Target
from provisa_dagster.problems import BadInput
from provisa_dagster.publish.faults import describe_fault
from provisa_dagster.publish.run import require_connectable
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.transport.failures import CatalogError, Halted
from provisa_dagster.transport.halt import halting_when

Answers = dict[str, Readout | Unread]
_MOST_TABLES_A_CALL = 200


class NoAnswer(Exception):
    """The catalog could not be asked at all."""


def why_no_reader(target: Target) -> str | None:
    if not isinstance(target.provider, ReadsBack):
        return f"its provider, {target.catalog.provider}, cannot be read back"
    return None if target.role else "its target names no `role`, so nothing is published there"


def read_tables(
    effective: Effective, target: Target, snapshot: Snapshot, tables: Sequence[str], bound: Bindings
) -> Answers:
    """Raises `NoAnswer`."""
    seconds = effective.settings.export.deadline_seconds
    deadline = time.monotonic() + seconds
    late = f"the read passed `metadata_export.deadline_seconds` ({seconds:g} s)"
    try:
        require_connectable([target])
        with (
            halting_when(lambda: late if time.monotonic() > deadline else None),
            target.connect() as client,
        ):
            if (health := client.check()).ok:
                reading = _Reading(cast(Reader, client), snapshot, bound)
                return reading.of(tables, target.catalog.connections)
    except Exception as error:
        raise NoAnswer(_cause(error)) from None
    raise NoAnswer(health.message)


class _Reading:
    def __init__(self, reader: Reader, snapshot: Snapshot, bound: Bindings) -> None:
        self._reader = reader
        self._snapshot = snapshot
        self._bound = bound

    def of(self, tables: Sequence[str], connections: int) -> Answers:
        size = min(ceil(len(tables) / connections), _MOST_TABLES_A_CALL) or 1
        shares = chunks(tables, size)
        with ThreadPoolExecutor(connections, "read") as pool:
            futures = [pool.submit(copy_context().run, self._share, each) for each in shares]
            return {name: answer for each in futures for name, answer in each.result().items()}

    def _share(self, tables: Sequence[str]) -> Answers:
        answers: Answers = {}
        cause = "the catalog gave no answer for it"
        try:
            for answer in self._reader.read_back(self._snapshot, tables, self._bound):
                if answer.table in tables:
                    answers[answer.table] = self._confined(answer)
        except Exception as error:
            cause = _cause(error)
        return {name: answers.get(name) or Unread(name, cause) for name in tables}

    def _confined(self, answer: Readout | Unread) -> Readout | Unread:
        """A catalog is heard only on the columns that it is served."""
        if isinstance(answer, Unread):
            return answer
        served = (column.name for column in self._snapshot.table_named[answer.table].columns)
        columns = {name: _tidy(answer.columns[name]) for name in served if name in answer.columns}
        return Readout(answer.table, _tidy(answer.itself), columns)


def _tidy(said: Described) -> Described:
    def names(written: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (" ".join(_storable(e).split()) for e in written))))

    description = _storable(said.description or "").strip() or None
    return Described(description, names(said.owners), names(said.tags), names(said.terms))


def _storable(text: str) -> str:
    """JSON can carry a NUL or half a surrogate pair; a database cannot."""
    return text.replace("\0", "").encode(errors="replace").decode()


def _cause(error: Exception) -> str:
    if isinstance(error, Halted | BadInput):
        return str(error)
    return (
        Health.failed(error).message if isinstance(error, CatalogError) else describe_fault(error)
    )
