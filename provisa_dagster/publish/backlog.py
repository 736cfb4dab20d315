"""Which targets are due a run, and what a run's reports settle."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from provisa_dagster.publish.options import Options
from provisa_dagster.publish.report import TargetReport
from provisa_dagster.publish.snapshots import NO_ROLE
from provisa_dagster.store import deliveries
from provisa_dagster.store.deliveries import NO_CATALOG, Delivery
from provisa_dagster.store.store import Store


@dataclass(frozen=True, slots=True)
class Backoff:
    first_seconds: float
    longest_seconds: float

    def after(self, attempts: int) -> float:
        return min(self.first_seconds * 3.0 ** min(max(attempts - 1, 0), 20), self.longest_seconds)


AFTER_OUTAGE = Backoff(5, 15 * 60)
"""The target was not reached, or the run died. That tends to pass by itself."""
AFTER_REFUSAL = Backoff(60, 6 * 3600)
"""The catalog refused some assets. That tends to need a person."""
# Dagster submits a tick's runs one by one, and nothing is watched meanwhile.
_MOST_ORGS_AT_ONCE = 20
_Consent = tuple[str | None, str | None]


@dataclass(frozen=True, slots=True)
class Due:
    """One run's worth of work."""

    org: str
    catalogs: tuple[str, ...]
    """Empty for the snapshot alone."""
    mass_retire_revision: str | None
    widening_revision: str | None
    attempt: int
    manual: bool
    reason: str


def claim_due(store: Store, can_start: Callable[[str, str, int], bool]) -> list[Due]:
    """Count an attempt at each due target that `can_start` it, and group them into runs."""
    runs: dict[tuple[str, _Consent, bool], list[tuple[Delivery, int, bool]]] = defaultdict(list)
    orgs: set[str] = set()
    for (org, catalog), owed in _by_target(deliveries.open_deliveries(store)).items():
        attempt = min(each.attempts for each in owed) + 1
        full = len(orgs) >= _MOST_ORGS_AT_ONCE and org not in orgs
        if full or all(each.due_in > 0 for each in owed) or not can_start(org, catalog, attempt):
            continue
        orgs.add(org)
        if deliveries.begin_attempt(store, owed, attempt, AFTER_OUTAGE.after(attempt)):
            manual = any(each.manual and not each.answered for each in owed)
            runs[org, _consent(owed), attempt == 1].append((owed[-1], attempt, manual))
    return [
        Due(
            org,
            tuple(newest.catalog for newest, _, _ in targets if newest.catalog != NO_CATALOG),
            *consent,
            max(attempt for _, attempt, _ in targets),
            any(manual for _, _, manual in targets),
            targets[-1][0].reason,
        )
        for (org, consent, _), targets in runs.items()
    ]


class Owed:
    """What an org's targets owed when a run began. Make it before the run loads the model."""

    def __init__(self, store: Store, org: str) -> None:
        self._store = store
        self._org = org
        self._owed = _by_target(deliveries.open_deliveries(store, org))
        deliveries.reschedule(store, self._owed.get((org, NO_CATALOG), ()), None)

    def refuse(self, problem: str) -> None:
        """The model did not load."""
        for owed in self._owed.values():
            deliveries.refuse(self._store, owed, problem)

    def settle(self, report: TargetReport, options: Options, run_id: str) -> None:
        """Call it once the report is in the store."""
        if options.dry_run:
            return
        owed = self._owed.get((self._org, report.catalog), [])
        if not report.ok:  # it may have failed for want of a consent that came while it was queued
            owed = [each for each in owed if each.answered or _had_its_consent(each, options)]
        watched = deliveries.watched_revision(self._store, self._org)
        # Revisions have no order. If the run's is the later one, the sensor is about to record it.
        astray = None not in (watched, report.revision) and watched != report.revision
        if astray and not owed:
            deliveries.owe(self._store, self._org, report.catalog, "another revision was published")
        attempts = min((each.attempts for each in owed), default=0)
        deliveries.reschedule(self._store, owed, _retry_in(report, astray, attempts))
        deliveries.answer(self._store, owed, run_id)


def _retry_in(report: TargetReport, astray: bool, attempts: int) -> float | None:
    if report.ok or [error.message for error in report.errors] == [NO_ROLE]:
        return AFTER_OUTAGE.after(attempts) if astray else None
    return (AFTER_OUTAGE if report.stopped else AFTER_REFUSAL).after(attempts)


def _by_target(owed: Iterable[Delivery]) -> dict[tuple[str, str], list[Delivery]]:
    grouped = defaultdict(list)
    for each in owed:
        grouped[each.org, each.catalog].append(each)
    return dict(grouped)


def _consent(owed: Sequence[Delivery]) -> _Consent:
    """That of whoever has waited longest, or else the newest."""
    waiting = [each for each in owed if not each.answered]
    given = ((e.mass_retire_revision, e.widening_revision) for e in (*waiting, *reversed(owed)))
    return next(filter(any, given), (None, None))


def _had_its_consent(owed: Delivery, options: Options) -> bool:
    mass, widening = owed.mass_retire_revision, owed.widening_revision
    return (not mass or options.consents(mass)) and (
        not widening or options.consents_to_widening(widening)
    )
