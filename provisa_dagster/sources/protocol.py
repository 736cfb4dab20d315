"""What every source of models offers. Constructing one does no I/O."""

from typing import Protocol

from provisa_dagster.model.document import Document
from provisa_dagster.model.types import Model


class ModelSource(Protocol):
    def load(self) -> Model:
        """The model, cached until the revision moves. Raises `BadInput` with every problem.

        The whole of it is validated, drafts too. `OutOfReach` means that it could not be read.
        """

    def document(self) -> Document:
        """The model as written: merged into one, with references unresolved, and not validated."""

    def revision(self) -> str:
        """What `load().revision` would be. It is cheap, and works for a model that is broken."""

    def clear_cache(self) -> None:
        """The next `load` reads and validates everything again."""

    def close(self) -> None:
        """Lets go of what the source itself opened or cached."""
