"""Makes one catalog equal to a plan: retire what is withheld, write, retire what is gone."""

from collections.abc import Callable, Sequence
from functools import partial

from provisa_dagster.catalogs.protocol import Binding, Client, Item, Limits, Outcome, Status
from provisa_dagster.names import mentions
from provisa_dagster.publish.bookkeeping import Books
from provisa_dagster.publish.dispatch import Dispatcher
from provisa_dagster.publish.ordering import batches, stages
from provisa_dagster.publish.plan import Action, Plan
from provisa_dagster.publish.report import TargetReport
from provisa_dagster.publish.retirement import withheld_in
from provisa_dagster.transport.failures import Refused, Unavailable


class Reconciler:
    def __init__(
        self,
        client: Client,
        limits: Limits,
        connections: int,
        books: Books,
        report: TargetReport,
        advance: Callable[[str, int, int], None],
    ) -> None:
        self._client = client
        self._limits = limits
        self._dispatcher = Dispatcher(client, connections)
        self._books = books
        self._report = report
        self._advance = advance
        self._written: dict[str, bool] = {}
        self._tried_to_retire: set[str] = set()

    def publish(self, plan: Plan, *, allow_mass_retire: bool) -> None:
        self._retire(plan.retirement(self._books.bound).withheld, withheld=True)
        for wave in plan.waves():
            for stage in stages(wave):
                self._write(stage, plan)
            self._retire(self._left_exposing(wave, plan), withheld=True)
        self._discover(lambda remnant: bool(withheld_in(remnant, plan.scoped)))
        retirement = plan.retirement(self._books.bound)
        self._retire(retirement.withheld, withheld=True)
        if retirement.mass and not allow_mass_retire:
            self._report.fail(self._report.catalog, str(retirement.mass))
        else:
            self._retire(retirement.gone, withheld=False)
            self._retire(retirement.withheld_with_gone, withheld=True)

    def write_only(self, plan: Plan) -> list[Item]:
        """For a plan of only some items: it retires nothing. Returns those that failed."""
        for stage in stages(list(plan.items.values())):
            self._write(stage, plan)
        return [item for key, item in plan.items.items() if not self._written[key]]

    def recall(self) -> list[Binding]:
        """Ask the catalog what is ours before planning. A failed read stops the target."""
        owned = [each for each in self._client.owned() or () if not each.remnant]
        self._books.discover(owned)
        return owned

    def retire_all(self) -> None:
        self._discover(lambda _: True)
        self._retire(list(self._books.bound.values()), withheld=True)

    def _write(self, stage: list[Item], plan: Plan) -> None:
        ready = [item for item in stage if not self._is_blocked(item, plan)]
        new = self._books.intend(ready)
        send = partial(self._client.write, bound=self._books.bound)
        for outcomes in self._dispatcher.run(batches(ready, self._limits), send):
            for outcome in outcomes:
                self._settle(plan.items[outcome.key], outcome, plan)
                if outcome.status is Status.NOT_OURS and outcome.key in new:
                    self._books.forget(outcome.key)
            self._advance("writing", len(self._written), len(plan.items))

    def _is_blocked(self, item: Item, plan: Plan) -> bool:
        missing = next((key for key in item.needs if not self._written.get(key)), None)
        if missing is None:
            return False
        needed = plan.items.get(missing)
        what = f"{needed.kind} {needed.asset}" if needed else missing
        cause = f"blocked: it needs {what}, which was not published"
        self._settle(item, Outcome(item.key, Status.BLOCKED, cause), plan)
        return True

    def _settle(self, item: Item, outcome: Outcome, plan: Plan) -> None:
        self._written[item.key] = done = outcome.status is Status.DONE
        if done:
            self._books.confirm(item, outcome.remote_id)
            self._report.published[item.kind] += 1
            self._report.changed += plan.actions[item.key] is not Action.KEEP
            if outcome.message:
                self._report.warn(item.asset, outcome.message)
            return
        if outcome.status is not Status.BLOCKED or not self._report.has_failed(item.asset):
            self._report.fail(item.asset, outcome.message or outcome.status.value)
        before = self._books.bound.get(item.key)
        shown = withheld_in(before, plan.scoped) if before and not item.exposes_rows else []
        if names := ", ".join(map(mentions.name_of, shown[:5])) + ", …" * (len(shown) > 5):
            self._report.fail(item.asset, f"the catalog may still show the withheld {names}")

    def _left_exposing(self, wave: list[Item], plan: Plan) -> list[Binding]:
        """Those that expose rows as they were, because their change did not go through."""
        return [
            self._books.bound[item.key]
            for item in wave
            if item.exposes_rows
            and not self._written[item.key]
            and plan.actions[item.key] is not Action.KEEP
            and item.key in self._books.bound
        ]

    def _discover(self, must_be_emptied: Callable[[Binding], bool]) -> None:
        self._advance("looking for leftovers", 0, 1)
        try:
            owned = self._client.owned() or ()
            self._books.discover([b for b in owned if not b.remnant or must_be_emptied(b)])
        except (Refused, Unavailable) as error:
            cause = f"could not list what is ours there, so leftovers may remain ({error})"
            self._report.fail(self._report.catalog, cause)

    def _retire(self, bindings: Sequence[Binding], *, withheld: bool) -> None:
        """Dependents first. No failure holds another back."""
        untried = {each.key: each for each in bindings if each.key not in self._tried_to_retire}
        self._tried_to_retire.update(untried)
        send = partial(self._client.retire, withheld=withheld)
        done = 0
        for stage in reversed(stages(list(untried.values()))):
            for outcomes in self._dispatcher.run(batches(stage, self._limits), send):
                for outcome in outcomes:
                    self._settle_retirement(untried[outcome.key], outcome, withheld)
                done += len(outcomes)
                self._advance("retiring", done, len(untried))

    def _settle_retirement(self, binding: Binding, outcome: Outcome, withheld: bool) -> None:
        if outcome.status is Status.DONE:
            self._books.forget(binding.key)
            self._report.retired += 1
            if outcome.message:
                self._report.warn(binding.asset, outcome.message)
        elif outcome.status is Status.NOT_OURS:
            self._books.forget(binding.key)
            self._report.warn(binding.asset, "not retired, since it does not carry our mark")
        else:
            what = "is withheld but still in the catalog" if withheld else "could not be retired"
            self._report.fail(binding.asset, f"{what}: {outcome.message}")
