"""An org as the operator names it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Org:
    model: str
    """Where its model is."""
    id: str | None = None
    """Overrides the id in the model."""
    settings: str | None = None
    """A file whose `catalogs`, `metadata_export` and `members` replace the model's."""
    tier: str | None = None
    allow_env: tuple[str, ...] = ()
    """The variables that settings from outside the operator's own files may refer to."""
