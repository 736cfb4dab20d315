"""An asset for each connection. Materializing it extracts; its checks are the other tasks."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import dagster as dg

from provisa_dagster.assets.harvest_events import (
    family_result,
    materialization,
    named_result,
    profile_event,
)
from provisa_dagster.harvest.checks.job import Job
from provisa_dagster.harvest.checks.turn import DELETED
from provisa_dagster.harvest.extracting import Taken
from provisa_dagster.harvest.findings import notices_of
from provisa_dagster.model.document import digest
from provisa_dagster.orgs.connection_outline import ConnectionOutline, NamedCheck
from provisa_dagster.orgs.connection_settings import Task
from provisa_dagster.orgs.served import served_loader
from provisa_dagster.problems import BadInput, Notice, OutOfReach
from provisa_dagster.store.checks.results import CheckResult
from provisa_dagster.store.pulses import beating
from provisa_dagster.store.store import Store
from provisa_dagster.transport.failures import CatalogError, Halted

HARVEST_JOB = "harvest"
_ABOUT = {
    "keys": "Each primary key is unique and not null, and each unique key is unique.",
    "tests": "All the data tests of the connection.",
    "anomalies": "No table halved, and no column emptied or gained over 10 points of nulls.",
    "freshness": "All the freshness rules of the connection.",
}
_ERRORS_SHOWN = 5
Event = dg.MaterializeResult[None] | dg.AssetCheckResult


def dagster_name(*parts: str) -> str:
    """Dagster allows only word characters, and `a-b` must not meet `a.b`."""
    legal = _legal("_".join(parts))
    is_plain = all(part.isascii() and part.isalnum() for part in parts)
    return legal if is_plain else f"{legal}_{digest(part.encode() for part in parts)[:6]}"


def _legal(text: str) -> str:
    return re.sub(r"\W+", "_", text, flags=re.ASCII).strip("_")


@dataclass(frozen=True)
class ConnectionAsset:
    org: str
    connection: str
    outline: ConnectionOutline

    @cached_property
    def key(self) -> dg.AssetKey:
        is_legal = re.fullmatch(r"[\w.-]+", self.org, re.ASCII)
        org = self.org if is_legal else dagster_name(self.org)
        return dg.AssetKey(["harvest", org, self.connection])

    @cached_property
    def named(self) -> dict[str, NamedCheck]:
        """By the name of its asset check."""
        checks = [(_legal(each["label"]), each) for each in self.outline["checks"]]
        uses = Counter(["", *_ABOUT, *(name for name, _ in checks)])
        return {name if uses[name] == 1 else f"{name}_{c['id'][-6:]}": c for name, c in checks}

    @cached_property
    def tasks(self) -> dict[str, Task]:
        """By the name of each asset check."""
        return self.outline["families"] | {name: each["task"] for name, each in self.named.items()}

    def checks_of(self, tasks: Collection[Task]) -> list[dg.AssetCheckKey]:
        return [dg.AssetCheckKey(self.key, n) for n, task in self.tasks.items() if task in tasks]

    def definition(self) -> dg.AssetsDefinition:
        about = _ABOUT | {name: each["label"] for name, each in self.named.items()}
        spec = dg.AssetSpec(
            self.key,
            description=f"The latest snapshot of the connection {self.connection} of {self.org}.",
            group_name="harvest",
            kinds={self.outline["kind"]},
            skippable=True,
        )

        @dg.multi_asset(
            name=dagster_name("harvest", self.org, self.connection),
            specs=[spec],
            check_specs=[
                dg.AssetCheckSpec(name, asset=self.key, description=about[name])
                for name in self.tasks
            ],
            can_subset=True,
        )
        def harvest(context: dg.AssetExecutionContext) -> Iterator[Event]:
            try:
                with Store.open() as store, beating(store, context.run.run_id):
                    yield from self._run(context, store)
            except Halted as halted:
                if str(halted) != DELETED:
                    raise dg.Failure(f"Stopped: {halted}.", allow_retries=False) from None
                context.instance.report_run_canceling(context.run, f"Stopped: {halted}.")
                raise dg.DagsterExecutionInterruptedError(f"Stopped: {halted}.") from None
            except (BadInput, OutOfReach, CatalogError) as error:
                raise dg.Failure(str(error), allow_retries=False) from None

        return harvest

    def _run(self, context: dg.AssetExecutionContext, store: Store) -> Iterator[Event]:
        """A check that fails leaves the run green. One that could not be run fails it."""
        wanted = {each.name for each in context.selected_asset_check_keys}
        tasks = {self.tasks[name] for name in wanted}
        if context.selected_asset_keys:
            tasks.add("extract")
        names = {each["id"]: name for name, each in self.named.items() if name in wanted}
        errors: list[CheckResult] = []
        job = Job(store, served_loader(self.org), self.connection)
        with job.turn(context.log.info):
            for step in job.steps(tasks, context.run.run_id):
                if isinstance(step, Notice):
                    context.log.warning(f"{step.asset}: {step.message}")
                elif isinstance(step, Taken):
                    for notice in notices_of(step.extraction, self.connection):
                        context.log.warning(f"{notice.asset}: {notice.message}")
                    if "extract" in tasks:
                        yield materialization(self.key, step)
                else:
                    if step.family in wanted:
                        yield family_result(self.key, step)
                    for each in (each for each in step.results if each.id in names):
                        yield named_result(self.key, names[each.id], each)
                    for profile in step.profiles:
                        context.log_event(profile_event(self.key, profile))
                    errors += [each for each in step.results if each.status == "error"]
        if errors:
            causes = (f"{e.table}: {e.name}: {e.message}" for e in errors[:_ERRORS_SHOWN])
            heading = f"Checks that could not be run: {len(errors):,}."
            raise dg.Failure("\n".join((heading, *causes)), allow_retries=False)
