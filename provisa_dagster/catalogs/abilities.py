"""What only some providers and clients can do. The engine asks with `isinstance`."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Protocol, runtime_checkable

from provisa_dagster.catalogs.protocol import Item, Provider, Skipped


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
class Surveys(Protocol):
    def survey(self, items: Sequence[Item]) -> Iterable[Skipped]:
        """For `check`: what these items depend on and the catalog lacks. It writes nothing."""
