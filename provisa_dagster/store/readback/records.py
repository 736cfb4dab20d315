"""What stewards have decided for an org. It imports no SQLAlchemy, as every command needs it."""

from dataclasses import dataclass

from provisa_dagster.model.accepted import Value


@dataclass(frozen=True, slots=True)
class Accepted:
    value: Value
    replaces: str | None
    """For a description, the model's own at the time."""
    catalog: str
    actor: str
    at: float


@dataclass(frozen=True, slots=True)
class Lock:
    catalog: str
    table: str
    actor: str
    at: float


@dataclass(frozen=True, slots=True)
class Decisions:
    accepted: tuple[Accepted, ...] = ()
    """Oldest first."""
    locks: tuple[Lock, ...] = ()

    @property
    def values(self) -> list[Value]:
        return [each.value for each in self.accepted]
