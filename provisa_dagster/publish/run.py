"""Publish, retire and check an org's catalogs, each target on its own thread."""

import threading
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from functools import partial

from provisa_dagster.catalogs.abilities import Surveys
from provisa_dagster.catalogs.protocol import Health, Reach
from provisa_dagster.orgs.effective import Effective, OrgLoader
from provisa_dagster.orgs.org import Org
from provisa_dagster.orgs.target import Target
from provisa_dagster.problems import BadInput, Notice
from provisa_dagster.publish.faults import describe_fault
from provisa_dagster.publish.job import TargetJob
from provisa_dagster.publish.live_shares import left_live
from provisa_dagster.publish.options import Options
from provisa_dagster.publish.plan import make_plan
from provisa_dagster.publish.report import Report, TargetReport
from provisa_dagster.publish.snapshots import Snapshots
from provisa_dagster.publish.turn import Progress, Turn
from provisa_dagster.store.sharing import live_shares
from provisa_dagster.store.store import Store
from provisa_dagster.transport.failures import CatalogError


def silently(catalog: str, doing: str, done: int, total: int) -> None:
    """The progress of a publish that nobody watches."""


class Publication:
    """One run's work for one org. It holds the snapshots, so none outlives the run."""

    def __init__(self, loader: OrgLoader, store: Store, progress: Progress = silently) -> None:
        self.effective = loader.load()
        self.snapshots = Snapshots(store)
        self._loader = loader
        self._store = store
        self._progress = progress

    def publish(self, targets: Sequence[Target], options: Options) -> Iterator[TargetReport]:
        """Yields each target's report as it ends."""
        options = replace(options, revision=options.revision or self.effective.revision)
        cancelled = threading.Event()
        jobs = [self._job(target, cancelled) for target in targets]
        with ThreadPoolExecutor(len(jobs) or 1, "target") as pool:
            try:
                futures = [pool.submit(job.publish, self.snapshots, options) for job in jobs]
                for future in as_completed(futures):
                    yield future.result()
            finally:
                cancelled.set()

    def left_live(self) -> list[Notice]:
        return left_live(self.effective, live_shares(self._store, self.effective.org))

    def retire(self, target: Target) -> TargetReport:
        return self._job(target, threading.Event()).retire()

    def _job(self, target: Target, cancelled: threading.Event) -> TargetJob:
        return TargetJob(
            Turn(self._loader, self.effective, target, self._store, self._progress, cancelled)
        )


def publishable(effective: Effective, catalogs: Collection[str] | None) -> list[Target]:
    """The selected targets. Raises `BadInput` if they could not even be tried."""
    targets = effective.targets_or_refuse(catalogs)
    if effective.refusal:
        raise BadInput(effective.refusal)
    require_connectable([target for target in targets if target.role])
    return targets


def require_connectable(targets: Sequence[Target]) -> None:
    problems = [
        each for target in targets for each in (*target.unset, *target.missing_credentials())
    ]
    if problems:
        raise BadInput(dict.fromkeys(problems))


def publish(
    org: Org,
    store: Store,
    catalogs: Collection[str] | None = None,
    *,
    allow_mass_retire: bool = False,
    allow_widening: bool = False,
) -> Report:
    """Publish in this process, without Dagster."""
    publication = Publication(OrgLoader(org), store)
    targets = publishable(publication.effective, catalogs)
    options = Options(allow_mass_retire=allow_mass_retire, allow_widening=allow_widening)
    return Report.of(publication.publish(targets, options))


def retire(org: Org, store: Store, catalog: str, progress: Progress = silently) -> Report:
    """Retire all that the org has published to one catalog."""
    publication = Publication(OrgLoader(org), store, progress)
    targets = publication.effective.select([catalog], untargeted=True)
    require_connectable(targets)
    return Report.of(map(publication.retire, targets))


def check(effective: Effective, catalogs: Collection[str] | None = None) -> dict[str, Health]:
    """Test the connection of each named catalog, or of all."""
    targets = effective.select(catalogs, untargeted=True)
    require_connectable(targets)
    with ThreadPoolExecutor(len(targets) or 1, "check") as pool:
        answers = pool.map(partial(_health, effective, Snapshots()), targets)
        return dict(zip((target.id for target in targets), answers, strict=True))


def _health(effective: Effective, snapshots: Snapshots, target: Target) -> Health:
    try:
        with target.connect() as client:
            health = client.check()
            if not (health.ok and target.role and isinstance(client, Surveys)):
                return health
            plan = make_plan(target.provider, snapshots.of(effective.model, target), {})
            lacking = client.survey(list(plan.items.values()))
            found = (f"{each.asset}: {each.message}" for each in lacking)
            return replace(health, warnings=(*health.warnings, *found))
    except CatalogError as error:
        return Health.failed(error)
    except Exception as error:
        return Health(Reach.UNREACHABLE, describe_fault(error))
