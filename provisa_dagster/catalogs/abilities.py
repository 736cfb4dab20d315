"""What only some clients can do. The engine asks with `isinstance`."""

from collections.abc import Iterable, Sequence
from typing import Protocol, runtime_checkable

from provisa_dagster.catalogs.protocol import Item, Skipped


@runtime_checkable
class Surveys(Protocol):
    def survey(self, items: Sequence[Item]) -> Iterable[Skipped]:
        """For `check`: what these items depend on and the catalog lacks. It writes nothing."""
