"""Delivering the results of quality checks.

An assertion is published and retired like any other asset: a provider gives items for the
snapshot's `assertions`. Only its results come this way, after those items are written.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal, Protocol, runtime_checkable

from provisa_dagster.catalogs.protocol import Bindings
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Assertion, Snapshot
from provisa_dagster.transport.failures import Refused

ASSERTION = "assertion"
"""The kind of the item that stands for an assertion."""


def mentioned_by(assertion: Assertion) -> frozenset[str]:
    return mentions.assertion(assertion.check_id, assertion.table, assertion.column)


@dataclass(frozen=True, slots=True)
class Result:
    """One run of one check. No field here can hold an observed value or a sample."""

    assertion: Assertion
    status: Literal["pass", "warn", "fail"]
    at: datetime
    """In UTC, to the millisecond. With the check's id, it identifies the result."""
    metric_value: float | None = None
    link: str | None = None

    @property
    def epoch_millis(self) -> int:
        return round(self.at.timestamp() * 1000)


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


class NoMatch(Exception):
    """The catalog has no dataset or column that is certainly the assertion's."""

    def about(self, check_id: str) -> str:
        """The warning on an assertion that is therefore not written."""
        return f"check {check_id} is left out: {self}"


class NotYet(Exception):
    """The catalog has the dataset, but its assertion has still to be written."""


def one_by_one(results: Iterable[Result], deliver: Callable[[Result], None]) -> Iterator[Receipt]:
    """For a catalog that takes one result in a request. It stops when the catalog does."""
    for result in results:
        try:
            deliver(result)
        except NoMatch as reason:
            yield Receipt(result, Fate.UNMATCHED, str(reason))
        except NotYet as reason:
            yield Receipt(result, Fate.UNAVAILABLE, str(reason))
        except Refused as error:
            yield Receipt(result, Fate.REFUSED, str(error))
        else:
            yield Receipt(result)
