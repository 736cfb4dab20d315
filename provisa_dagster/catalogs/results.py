"""Delivering the results of quality checks.

An assertion is published and retired like any other asset: a provider gives items for the
snapshot's `assertions`. Only its results come this way, after those items are written.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal, Protocol, runtime_checkable

from provisa_dagster.catalogs.protocol import Bindings
from provisa_dagster.snapshot.types import Assertion, Snapshot


@dataclass(frozen=True, slots=True)
class Result:
    """One run of one check. No field here can hold an observed value or a sample."""

    assertion: Assertion
    status: Literal["pass", "warn", "fail"]
    at: datetime
    """In UTC, to the millisecond. With the check's id, it identifies the result."""
    metric_value: float | None = None
    link: str | None = None


class Fate(StrEnum):
    DELIVERED = "delivered"
    UNMATCHED = "unmatched"
    """The catalog has no dataset or column for it."""
    REFUSED = "refused"
    UNAVAILABLE = "unavailable"


@dataclass(frozen=True, slots=True)
class Receipt:
    result: Result
    fate: Fate = Fate.DELIVERED
    message: str = ""


@runtime_checkable
class ResultTaker(Protocol):
    def push_results(
        self, snapshot: Snapshot, results: Sequence[Result], bound: Bindings
    ) -> Iterable[Receipt]:
        """The results are oldest first. One that the catalog already holds is not added again.

        It may raise a `CatalogError`, and then the receipts it had yielded stand.
        """
