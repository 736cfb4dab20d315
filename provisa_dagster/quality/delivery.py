"""One target's push: write the assertions that have results to send, then send those."""

from collections import Counter
from dataclasses import replace
from datetime import datetime
from typing import cast

from provisa_dagster.catalogs.abilities import TakesResults
from provisa_dagster.catalogs.results import Fate, Receipt, Result, ResultTaker
from provisa_dagster.names import mentions
from provisa_dagster.problems import Notice
from provisa_dagster.publish.dispatch import Stopped
from provisa_dagster.publish.exposure import Exposure
from provisa_dagster.publish.plan import plan_of
from provisa_dagster.publish.snapshots import Snapshots
from provisa_dagster.publish.turn import Turn
from provisa_dagster.quality.report import PushReport
from provisa_dagster.quality.sending import Sender
from provisa_dagster.quality.sorting import Held, Sorter, asset_of
from provisa_dagster.snapshot.withheld import Scoped
from provisa_dagster.store.ledger import Ledger
from provisa_dagster.store.quality.receipts import Note, Receipts, State
from provisa_dagster.transport.credential import scrub

NOT_PUSHING = "the target does not set `push_quality: true`"
_STATE_OF = {
    Fate.DELIVERED: State.DELIVERED,
    Fate.UNMATCHED: State.UNMATCHED,
    Fate.REFUSED: State.REFUSED,
    Fate.UNAVAILABLE: State.WAITING,
}


class Delivery:
    def __init__(self, turn: Turn, snapshots: Snapshots) -> None:
        self._turn = turn
        self._snapshots = snapshots
        self._receipts = Receipts(turn.store, turn.effective.org, turn.target.id)
        self._due: dict[Result, int] = {}
        """What may be sent, oldest first, with its id in the store."""
        self._held: Counter[State] = Counter()
        self._unmatched: dict[str, str] = {}
        self._answered: list[Receipt] = []
        self._counted = False

    def run(self) -> PushReport:
        turn, report = self._turn, self._turn.report
        turn.take(self._deliver)
        fates = Counter(each.fate for each in self._answered)
        for each in self._answered:
            asset = asset_of(each.result.assertion)
            if each.fate is Fate.UNMATCHED:
                self._unmatched[asset] = scrub(each.message)
            elif each.fate is not Fate.DELIVERED:
                report.fail(asset, each.message or each.fate.value)
        turn.record_health(len(self._unmatched) if self._counted else None)
        return PushReport(
            catalog=report.catalog,
            provider=report.provider,
            delivered=fates[Fate.DELIVERED],
            withheld=self._held[State.WITHHELD],
            waiting=len(self._due) - fates[Fate.DELIVERED] - fates[Fate.UNMATCHED],
            unmatched=tuple(Notice(*each) for each in sorted(self._unmatched.items())),
            warnings=tuple(w for w in report.warnings if w.asset not in self._unmatched),
            errors=tuple(report.errors),
        )

    def _deliver(self) -> None:
        turn = self._turn
        turn.refresh()
        if not turn.target.pushes_quality:
            raise Stopped(NOT_PUSHING)
        ledger = turn.ledger()
        # Results first: the snapshot then knows the check of each, whatever arrives meanwhile.
        if outstanding := self._receipts.outstanding():
            model = turn.effective.model
            scoped = self._snapshots.of(model, turn.target, cast(Exposure, ledger.exposure()))
            sorter, changed = Sorter(model, scoped, ledger.bindings()), []
            for stored, before in outstanding:
                verdict = sorter.sort(stored)
                if isinstance(verdict, Result):
                    self._due[verdict] = before.result
                    continue
                self._hold(asset_of(stored.check), verdict)
                if (note := Note(before.result, verdict.state, verdict.reason)) != before:
                    changed.append(note)
            self._receipts.record(changed)
            if self._due:
                self._send(ledger, scoped)
        self._counted = True

    def _hold(self, asset: str, held: Held) -> None:
        self._held[held.state] += 1
        if held.state is State.UNMATCHED:
            self._unmatched[asset] = held.reason

    def _send(self, ledger: Ledger, scoped: Scoped) -> None:
        turn = self._turn
        assertions = tuple(dict.fromkeys(each.assertion for each in self._due))
        scoped = replace(scoped, snapshot=replace(scoped.snapshot, assertions=assertions))
        items = cast(TakesResults, turn.target.provider).assertion_items(scoped.snapshot)
        with turn.connected(ledger) as (client, reconciler, books):
            plan = plan_of(items, scoped, books.bound)
            for each in plan.skipped:
                (turn.report.fail if each.mendable else turn.report.warn)(each.asset, each.message)
            unwritten = reconciler.write_only(plan)
            blocked = mentions.checks_in(name for item in unwritten for name in item.mentions)
            ready = [each for each in self._due if each.assertion.check_id not in blocked]
            sender = Sender(cast(ResultTaker, client), scoped.snapshot, books.bound, self._keep)
            sender.send(ready, turn.target.catalog.connections)
        self._receipts.record([self._note(each, State.DROPPED) for each in self._overtaken()])

    def _keep(self, receipts: list[Receipt]) -> None:
        self._receipts.record([self._note(each, _STATE_OF[each.fate]) for each in receipts])
        self._answered += receipts
        self._turn.advance("sending results", len(self._answered), len(self._due))

    def _note(self, receipt: Receipt, state: State) -> Note:
        under = receipt.result.assertion.check_id if state is State.DELIVERED else None
        return Note(self._due[receipt.result], state, scrub(receipt.message), under)

    def _overtaken(self) -> list[Receipt]:
        """Refused, though a later result of its check was taken: the fault is its own."""
        taken: dict[str, datetime] = {
            each.result.assertion.check_id: each.result.at
            for each in self._answered
            if each.fate is Fate.DELIVERED
        }
        return [
            each
            for each in self._answered
            if each.fate is Fate.REFUSED
            and each.result.at < taken.get(each.result.assertion.check_id, each.result.at)
        ]
