"""What a provider and the engine say to each other.

A provider says what its catalog should hold, and how to write it. The engine does the rest:
planning, ordering, batching, threads, retirement and the report.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, ClassVar, Protocol

from provisa_dagster.catalogs.settings import CatalogSettings, Destination, TargetSettings
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.transport.failures import CatalogError, Refused, Unauthorized

Body = dict[str, Any]
"""Plain JSON: dicts, lists (not tuples), text, numbers, booleans and None."""


@dataclass(frozen=True, slots=True)
class Item:
    """One thing that the catalog should hold. The same snapshot always gives the same items."""

    key: str
    kind: str
    body: Body
    asset: str
    """The name it is reported under, such as `source.schema.table`."""
    mentions: frozenset[str] = frozenset()
    """What of the model it names (see `names.mentions`). Name a column's table too."""
    needs: tuple[str, ...] = ()
    """Keys of items it cannot exist without. If one fails, this one is blocked."""
    after: tuple[str, ...] = ()
    """Keys of items to write first, if there are such items."""
    locks: tuple[str, ...] = ()
    """Batches that share a lock never run at once."""
    exposes_rows: bool = False
    """If a change to it fails, it is retired rather than left as it was."""


@dataclass(frozen=True, slots=True)
class Skipped:
    """What the catalog cannot or must not hold. A warning, unless the operator can mend it."""

    asset: str
    message: str
    mendable: bool = False
    keeps: tuple[str, ...] = ()
    """Keys of items published earlier that this is no reason to retire, unless now withheld."""


@dataclass(frozen=True, slots=True)
class Binding:
    """An item that we wrote, or began to write, as the store or the catalog remembers it."""

    key: str
    kind: str
    asset: str
    remote_id: str | None = None
    """The catalog's own id. It may be stale or absent: fall back to the name."""
    body: Body | None = None
    """As last written (a digest, above 16 MB); None if unconfirmed or only the catalog knew it."""
    mentions: frozenset[str] = frozenset()
    needs: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    locks: tuple[str, ...] = ()
    remnant: bool = False
    """From `owned`: retired or soft-deleted by anyone, yet readable. Emptied once withheld."""


Bindings = Mapping[str, Binding]
"""By key. It includes what the earlier stages of this publish wrote."""


class Status(StrEnum):
    DONE = "done"
    REFUSED = "refused"
    NOT_OURS = "not ours"
    """It lacks our mark. A write is an error; a retirement leaves it and forgets it."""
    UNAVAILABLE = "unavailable"
    BLOCKED = "blocked"


@dataclass(frozen=True, slots=True)
class Outcome:
    key: str
    status: Status = Status.DONE
    message: str = ""
    """Why it failed; on a success, a warning (what the catalog could not hold or forget)."""
    remote_id: str | None = None

    @classmethod
    def failed(cls, key: str, error: CatalogError) -> "Outcome":
        status = Status.REFUSED if isinstance(error, Refused) else Status.UNAVAILABLE
        return cls(key, status, str(error))

    @classmethod
    def not_ours(cls, key: str) -> "Outcome":
        return cls(
            key,
            Status.NOT_OURS,
            "the catalog already has an asset of this name that we did not publish; "
            "set `adopt: true` on the target to take it over, or choose another `namespace`",
        )


class Reach(StrEnum):
    OK = "ok"
    UNREACHABLE = "unreachable"
    UNAUTHORIZED = "unauthorized"
    UNPREPARED = "unprepared"
    """We are signed in, but an admin must first create something that every publish needs."""


@dataclass(frozen=True, slots=True)
class Health:
    reach: Reach = Reach.OK
    message: str = ""
    warnings: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return self.reach is Reach.OK

    @classmethod
    def failed(cls, error: CatalogError, what: str = "catalog") -> "Health":
        if isinstance(error, Unauthorized) or error.status == 403:
            return cls(Reach.UNAUTHORIZED, f"the {what} refused the credential ({error})")
        return cls(Reach.UNREACHABLE, f"cannot reach the {what} at its address ({error})")


@dataclass(frozen=True, slots=True)
class BatchLimit:
    items: int = 1
    bytes: int = 4_000_000


@dataclass(frozen=True, slots=True)
class Limits:
    """How much one call of `write` or `retire` is handed. A batch is always of one kind."""

    default: BatchLimit = BatchLimit()
    by_kind: Mapping[str, BatchLimit] = field(default_factory=dict)


class Client(Protocol):
    """Thread-safe. Any method may raise a `CatalogError` in place of answering.

    When `write` or `retire` raises, the outcomes it had yielded stand. `Refused` has the rest of
    the batch split until the culprit is alone, `Unavailable` fails the rest, and `Unauthorized`
    stops the target.
    """

    def check(self) -> Health:
        """Tell a wrong address from a refused credential. Called first, and writes nothing."""

    def owned(self) -> Iterable[Binding] | None:
        """All that carries our mark and is not retired, and remnants; None if it is write-only.

        Give each its `mentions` and `needs` as far as the catalog knows them, since they decide
        whether and when it is retired. A failed read raises: it is never an empty list.
        """

    def write(self, items: Sequence[Item], bound: Bindings) -> Iterable[Outcome]:
        """Make our part of each asset equal to its item, and leave the rest of it alone."""

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterable[Outcome]:
        """Remove each, after a direct read of our mark. What is already absent is done.

        When `withheld`, first empty whatever a soft delete would leave readable.
        """


class Provider(Protocol):
    """Pure: building it and listing its items needs no credential and no network."""

    title: ClassVar[str]
    catalog_settings: ClassVar[type[CatalogSettings]]
    target_settings: ClassVar[type[TargetSettings]]
    address: str
    """Where it writes, with no secret. Bindings are void once it changes."""
    limits: Limits

    def __init__(self, destination: Destination[Any, Any]) -> None: ...

    def items(self, snapshot: Snapshot) -> Iterable[Item | Skipped]: ...

    def connect(self) -> AbstractContextManager[Client]: ...
