"""An org as the operator names it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Org:
    model: str = field(repr=False)
    """Where its model is. A URL may hold a password: see `sources.location.shown`."""
    id: str | None = None
    """Overrides the id in the model."""
    settings: str | None = None
    """A file whose `catalogs`, `metadata_export` and `members` replace the model's."""
    tier: str | None = None
    allow_env: tuple[str, ...] = ()
    """The variables that settings from outside the operator's own files may refer to."""
    listed: bool = False
    """It comes from the orgs file, which alone can state what follows."""
    hosted: bool = False
    """Its admins are customers of whoever runs the server."""
    export_tier: str = "premium"
    """The lowest tier that includes export."""
    entitled: bool = True
    allow_addresses: tuple[str, ...] = ()
    """In hosted mode, the private networks and hosts that its catalogs may be at."""


def fields_of(entry: Mapping[str, Any]) -> dict[str, Any]:
    """An org's fields, back from the JSON that the store keeps of them."""
    return {key: tuple(value) if isinstance(value, list) else value for key, value in entry.items()}
