"""One connection's job: any of extract, test, profile and freshness, in that order."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from provisa_dagster.connectors.found import Extraction, FoundTable
from provisa_dagster.connectors.protocol import RunsQueries
from provisa_dagster.harvest.checks.keys import Key
from provisa_dagster.harvest.checks.plan import Plan
from provisa_dagster.harvest.checks.profiling import anomalies, take_profile
from provisa_dagster.harvest.checks.ranges import open_columns, purge_ranges
from provisa_dagster.harvest.checks.recording import record, record_found
from provisa_dagster.harvest.checks.testing import Source, run_check
from provisa_dagster.harvest.checks.turn import Turn
from provisa_dagster.harvest.extracting import Taken, connection_named, save_snapshot
from provisa_dagster.harvest.findings import extract
from provisa_dagster.orgs.check_settings import check_id
from provisa_dagster.orgs.connection_outline import FAMILIES
from provisa_dagster.orgs.connection_settings import Task
from provisa_dagster.orgs.effective import Effective, OrgLoader
from provisa_dagster.problems import Notice
from provisa_dagster.store.checks.profiles import Profile, Profiles
from provisa_dagster.store.checks.results import CheckResult, Family
from provisa_dagster.store.harvest.snapshots import Snapshots
from provisa_dagster.store.store import Store
from provisa_dagster.transport.failures import Refused
from provisa_dagster.transport.halt import checkpoint


@dataclass(frozen=True, slots=True)
class Checked:
    """One family of checks, once it is recorded."""

    family: Family
    results: list[CheckResult]
    profiles: list[Profile] = field(default_factory=list)
    untested: list[Key] = field(default_factory=list)


Step = Taken | Checked | Notice


class Job:
    """Each step is saved whole or not at all."""

    def __init__(self, store: Store, loader: OrgLoader, connection: str | None) -> None:
        self._store, self._loader = store, loader
        self._connection = connection_named(loader.load(), connection)
        self.connection = self._connection.id
        self._whose = (store, loader.load().org, self.connection)
        self._turn = Turn(store, loader, self.connection)

    @contextmanager
    def turn(self, on_wait: Callable[[str], object]) -> Iterator[None]:
        with self._turn.taken(on_wait):
            effective = self._still_wanted()
            self._connection = connection_named(effective, self.connection)
            purge_ranges(self._store, effective)
            yield

    def steps(self, tasks: Collection[Task], run_id: str | None = None) -> Iterator[Step]:
        """Call it within `turn`. With no snapshot yet, it extracts whatever the tasks.

        Raises `CatalogError` or `BadInput`, and no later task starts.
        """
        last = None if "extract" in tasks else Snapshots(*self._whose).read()
        if last is None:
            taken = self.extract(run_id=run_id)
            yield taken
        extraction = last.extraction if last else taken.extraction
        families = [family for family, task in FAMILIES.items() if task in tasks]
        connector = self._connection.connector
        if families and isinstance(connector, RunsQueries):
            yield from self._queried(connector, extraction, families)
        elif "test" in tasks and extraction.tests:
            found = record_found(self._store, self._still_wanted(), self._connection, extraction)
            yield Checked("tests", found)
        elif families:
            yield Notice(self.connection, "only the tables of PostgreSQL and Delta are checked")

    def extract(self, *, name: str | None = None, run_id: str | None = None) -> Taken:
        """Call it within `turn`."""
        with self._connection.connect() as connector:
            fresh = extract(connector)
        self._turn.look_again()
        taken = save_snapshot(Snapshots(*self._whose), fresh, name=name, run_id=run_id)
        if not isinstance(connector, RunsQueries):
            record_found(self._store, self._loader.load(), self._connection, taken.extraction)
        return taken

    def _queried(
        self, connector: RunsQueries, extraction: Extraction, families: list[Family]
    ) -> Iterator[Step]:
        plan = Plan(self._connection, extraction)
        yield from plan.notices
        with self._connection.connect(), connector.session() as session:
            source = Source(session, connector.dialect, plan.tables)
            for family in families:
                if family == "anomalies":
                    yield self._profile(plan.profiled, source)
                    continue
                results = [run_check(c, source) for c in plan.checks if c.family == family]
                record(self._store, self._still_wanted(), self.connection, family, results)
                untested = [key for key in plan.keys if key.untested and family == "keys"]
                yield Checked(family, results, untested=untested)

    def _profile(self, tables: list[FoundTable], source: Source) -> Checked:
        stored, sample = Profiles(*self._whose), self._connection.settings.checks.sample_rows
        before, allowed = stored.latest(), open_columns(self._store, self._still_wanted())
        profiles, results = [], []
        for table in tables:
            name = source.tables.name(table)
            id_, at = check_id(self.connection, "profile", name), datetime.now(UTC)
            result = CheckResult(id_, "anomalies", name, [], "profile", "anomalies", "pass", at)
            try:
                profiles.append(take_profile(table, source, sample, allowed.of(name)))
            except Refused as error:
                results.append(replace(result, status="error", message=str(error)))
            else:
                results.append(_judged(result, before.get(name), profiles[-1]))
        effective = self._still_wanted()
        # A column may have been masked while the tables were read.
        allowed = open_columns(self._store, effective)
        profiles = [
            replace(p, ranges={c: r for c, r in p.ranges.items() if c in allowed.of(p.table)})
            for p in profiles
        ]
        # Results first: once the profiles are stored, an anomaly cannot be found again.
        record(self._store, effective, self.connection, "anomalies", results)
        stored.add(profiles)
        return Checked("anomalies", results, profiles)

    def _still_wanted(self) -> Effective:
        self._turn.look_again()
        checkpoint()
        return self._loader.load()


def _judged(passed: CheckResult, before: Profile | None, now: Profile) -> CheckResult:
    found = list(anomalies(before, now)) if before else []
    if not found:
        return replace(passed, failures=0)
    is_critical = any(status == "fail" for status, _ in found)
    message = "; ".join(said for _, said in found)
    return replace(
        passed, status="fail" if is_critical else "warn", failures=len(found), message=message
    )
