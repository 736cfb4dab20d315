"""One target's publish, or its retirement."""

from functools import partial
from typing import cast

from provisa_dagster.catalogs.abilities import SharesRows, TakesResults
from provisa_dagster.catalogs.protocol import Bindings
from provisa_dagster.publish.exposure import Exposure, exposure_of
from provisa_dagster.publish.options import Options
from provisa_dagster.publish.plan import Action, Plan
from provisa_dagster.publish.report import TargetReport
from provisa_dagster.publish.snapshots import Snapshots
from provisa_dagster.publish.turn import Turn
from provisa_dagster.publish.widening import Guarded, Unshared, guarded_plan, unshared_beyond
from provisa_dagster.snapshot.withheld import Scoped
from provisa_dagster.store.quality.receipts import Receipts


class TargetJob:
    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._report = turn.report

    def publish(self, snapshots: Snapshots, options: Options) -> TargetReport:
        self._turn.take(partial(self._publish, snapshots, options))
        if not options.dry_run:
            self._turn.record_health()
        return self._report

    def retire(self) -> TargetReport:
        self._turn.take(self._retire)
        return self._report

    def _retire(self) -> None:
        ledger = self._turn.ledger()
        with self._turn.connected(ledger) as (_, reconciler, _):
            reconciler.retire_all()
        if self._report.ok:
            ledger.release()

    def _publish(self, snapshots: Snapshots, options: Options) -> None:
        turn = self._turn
        turn.refresh()
        effective, target = turn.effective, turn.target
        ledger = turn.ledger()
        last = cast(Exposure, ledger.exposure())
        turn.advance("planning", 0, 1)
        scoped = snapshots.of(effective.model, target, last)
        if options.dry_run:
            bound = ledger.bindings()
            plan = self._plan(scoped, bound, ledger.unshared() or {}, options).plan
            self._describe_dry_run(plan, len(plan.retirement(bound).all))
            return
        with turn.connected(ledger) as (_, reconciler, books):
            if isinstance(target.provider, TakesResults):
                staying = [each.check_id for each in scoped.snapshot.assertions]
                Receipts(turn.store, effective.org, target.id).keep_only(staying)
            if not isinstance(target.provider, SharesRows):
                plan = self._plan(scoped, books.bound, {}, options).plan
            else:
                if (known := ledger.unshared()) is None:
                    known = unshared_beyond(reconciler.recall(), target.provider, scoped)
                guarded = self._plan(scoped, books.bound, known, options)
                ledger.remember_unshared(guarded.unshared)
                plan = guarded.plan
            reconciler.publish(plan, allow_mass_retire=options.consents(effective.revision))
        revision = effective.revision if self._report.ok else None
        ledger.remember(self._shown(last, exposure_of(scoped.snapshot)), revision=revision)

    def _plan(self, scoped: Scoped, bound: Bindings, known: Unshared, options: Options) -> Guarded:
        consent = options.consents_to_widening(self._turn.effective.revision)
        guarded = guarded_plan(self._turn.target.provider, scoped, bound, known, consent=consent)
        self._describe(guarded.plan)
        for each in guarded.waiting:
            self._report.fail(each.asset, each.message)
        return guarded

    def _describe(self, plan: Plan) -> None:
        report = self._report
        report.withheld_tables = plan.scoped.withheld_tables_by_cause()
        report.warnings += plan.scoped.warnings
        if warning := plan.scoped.why_empty():
            report.warn(report.catalog, warning)
        for skipped in plan.skipped:
            (report.fail if skipped.mendable else report.warn)(skipped.asset, skipped.message)

    def _describe_dry_run(self, plan: Plan, retirements: int) -> None:
        changes = sum(action is not Action.KEEP for action in plan.actions.values())
        message = f"dry run, nothing sent: {changes} to add or change, {retirements} to retire"
        self._report.warn(self._report.catalog, message)

    def _shown(self, last: Exposure, now: Exposure) -> Exposure:
        """A table whose write failed still shows what it did before."""
        failed = self._report.has_failed
        kept = {name: table for name, table in last.items() if failed(name)}
        return kept | {name: table for name, table in now.items() if not failed(name)}
