"""Tests a connection, saves what was extracted from it, and compares snapshots."""

from dataclasses import dataclass
from datetime import UTC, datetime

from provisa_dagster.catalogs.protocol import Health, Reach
from provisa_dagster.connectors.found import Extraction
from provisa_dagster.harvest.drift import Change, changes_between, tally
from provisa_dagster.harvest.findings import counts_of
from provisa_dagster.harvest.inventory import brought_up_to_date
from provisa_dagster.harvest.unread import carried_over
from provisa_dagster.orgs.connection import Connection
from provisa_dagster.orgs.effective import Effective
from provisa_dagster.problems import BadInput, nearest
from provisa_dagster.publish.faults import describe_fault
from provisa_dagster.store.harvest.snapshots import Harvested, Head, Snapshots
from provisa_dagster.transport.failures import CatalogError
from provisa_dagster.transport.halt import checkpoint

_LARGEST_NUMBER = 2**31 - 1


@dataclass(frozen=True, slots=True)
class Taken:
    head: Head
    extraction: Extraction
    """As saved, with what could not be read carried over."""
    changes: list[Change]
    """Since the snapshot before it."""


@dataclass(frozen=True, slots=True)
class Drift:
    old: Head | None
    """None before the first snapshot."""
    new: Head
    changes: list[Change]


def connection_named(effective: Effective, name: str | None) -> Connection:
    """None stands for the org's only one."""
    known = effective.settings.connections
    if name is None and len(known) == 1:
        return next(iter(known.values()))
    if name in known:
        return known[name]
    if not known:
        raise BadInput(f"the org '{effective.org}' has no connection; add one under `connections`")
    listed = f" It has: {', '.join(known)}."
    if name is None:
        raise BadInput(f"name one of the org's connections with --connection.{listed}")
    hint = nearest(name, known) or listed
    raise BadInput(f"the org '{effective.org}' has no connection '{name}'.{hint}")


def health_of(connection: Connection) -> Health:
    try:
        with connection.connect() as connector:
            return connector.check()
    except BadInput as error:
        reasons = (f"{e.key[-1]}: {e.message}" if e.key else e.message for e in error.problems)
        return Health(Reach.UNPREPARED, "; ".join(reasons))
    except CatalogError as error:
        return Health.failed(error, "source")
    except Exception as error:  # a driver's own message may hold a secret
        return Health(Reach.UNREACHABLE, describe_fault(error))


def save_snapshot(
    snapshots: Snapshots, fresh: Extraction, *, name: str | None = None, run_id: str | None = None
) -> Taken:
    while True:  # each further turn means that another extraction was saved meanwhile
        last = snapshots.read()
        before, number = (last.extraction, last.head.number + 1) if last else (Extraction(()), 1)
        whole = carried_over(before, fresh)
        changes = changes_between(before, whole)
        stored = snapshots.histories() if changes else {}
        at = datetime.now(UTC)
        histories = brought_up_to_date(stored, before, whole, number, at) if changes else {}
        counts = counts_of(whole) | tally(changes)
        checkpoint()
        if head := snapshots.add(number, whole, counts, histories, name=name, run_id=run_id):
            return Taken(head, whole, changes)


def compared(snapshots: Snapshots, old: int | None, new: int | None) -> Drift:
    """By default, the latest with the one before it. Snapshot 0 is empty."""
    now = saved_snapshot(snapshots, new)
    number = now.head.number - 1 if old is None else old
    then = saved_snapshot(snapshots, number) if number else None
    changes = changes_between(then.extraction if then else Extraction(()), now.extraction)
    return Drift(then.head if then else None, now.head, changes)


def saved_snapshot(snapshots: Snapshots, number: int | None = None) -> Harvested:
    """By default, the latest. Raises `BadInput`."""
    if abs(number or 0) <= _LARGEST_NUMBER and (found := snapshots.read(number)):
        return found
    whose = f"the connection '{snapshots.connection}'"
    for latest in snapshots.heads(1):
        raise BadInput(f"{whose} has no snapshot {number}; its latest is {latest.number}")
    raise BadInput(f"{whose} has no snapshot yet; extract from it first")
