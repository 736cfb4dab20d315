"""What settings may do when somebody other than the operator wrote them.

A `Document` says which of its keys are trusted. For the others, `Reader` asks a `Confinement`.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from provisa_dagster.model.references import ConfinedReferences
from provisa_dagster.orgs.org import Org
from provisa_dagster.store.location import home
from provisa_dagster.transport.addresses import AddressGuard


@dataclass(frozen=True, slots=True)
class Confinement:
    org: str
    allow_env: tuple[str, ...] = ()
    guard: AddressGuard | None = None
    """In hosted mode."""

    @classmethod
    def of(cls, org: Org, name: str) -> "Confinement":
        return cls(name, org.allow_env, AddressGuard(org.allow_addresses) if org.hosted else None)

    @property
    def references(self) -> ConfinedReferences:
        return ConfinedReferences(self.org, self.allow_env)

    @property
    def folder(self) -> Path:
        return Path(os.path.realpath(home() / "orgs" / self.org))

    def path(self, written: object) -> str:
        """Raises `ValueError` unless it stays in the org's folder, links included."""
        if not isinstance(written, str):
            raise ValueError("must be one path, as text")
        path = Path(os.path.realpath(self.folder / written))
        if not path.is_relative_to(self.folder):
            raise ValueError(
                "must stay inside the org's own folder; write a relative path, such as published"
            )
        return str(path)
