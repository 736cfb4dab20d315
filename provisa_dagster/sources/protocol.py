"""What every source of models offers. Constructing one does no I/O."""

from typing import Protocol

from provisa_dagster.model.types import Model


class ModelSource(Protocol):
    def load(self) -> Model:
        """The model, cached until the revision moves. Raises `BadInput` with every problem."""

    def revision(self) -> str:
        """What `load().revision` would be. It is cheap, and works for a model that is broken."""

    def close(self) -> None:
        """Lets go of what the source itself opened or cached."""
