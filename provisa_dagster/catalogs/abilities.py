"""What only some providers and clients can do. The engine asks with `isinstance`."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Protocol, runtime_checkable

from provisa_dagster.catalogs.protocol import Item, Provider, Skipped
from provisa_dagster.snapshot.types import Snapshot


@runtime_checkable
class SharesRows(Protocol):
    """A provider whose items expose rows. What a rule once kept out waits for consent."""

    shares_rows: ClassVar[bool]


@runtime_checkable
class Lands(Protocol):
    """A provider whose targets can also reconcile the engine's landed tables."""

    landed: ClassVar[type[Provider]]
    """The provider that does so: see `warehouse.landed`."""


@runtime_checkable
class ReadsBack(Protocol):
    """A provider whose client is a `readback.Reader`, and which honours `Table.locked`."""

    reads_back: ClassVar[bool]


@runtime_checkable
class Classifies(Protocol):
    """A provider that reads back, and whose columns' tags count as classifications."""

    classifies: ClassVar[bool]


@runtime_checkable
class TakesResults(Protocol):
    """A provider whose client is a `results.ResultTaker`."""

    takes_results: ClassVar[bool]

    def assertion_items(self, snapshot: Snapshot) -> Iterable[Item | Skipped]:
        """Those of `items` that stand for the snapshot's assertions, with their own needs."""


@runtime_checkable
class Surveys(Protocol):
    def survey(self, items: Sequence[Item]) -> Iterable[Skipped]:
        """For `check`: what these items depend on and the catalog lacks. It writes nothing."""
