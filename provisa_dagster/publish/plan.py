"""What a publish would do, worked out from the items and the last bindings. Pure."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from provisa_dagster.catalogs.protocol import Binding, Bindings, Item, Provider, Skipped
from provisa_dagster.publish.bodies import is_same
from provisa_dagster.publish.ordering import reachable
from provisa_dagster.publish.retirement import Retirement, plan_retirement
from provisa_dagster.snapshot.withheld import Scoped


class Action(StrEnum):
    ADD = "add"
    CHANGE = "change"
    KEEP = "keep"
    RETIRE = "retire"


@dataclass(frozen=True)
class Plan:
    scoped: Scoped
    items: Mapping[str, Item]
    skipped: tuple[Skipped, ...]
    actions: Mapping[str, Action]
    """Of each item. A kept item is still written, since the catalog may have drifted."""

    def waves(self) -> tuple[list[Item], list[Item]]:
        """What changed and what must precede it, so that an edit shows quickly; then the rest."""
        changed = [key for key, action in self.actions.items() if action is not Action.KEEP]
        first = reachable(changed, self.items, lambda item: (*item.needs, *item.after))
        return (
            [item for item in self.items.values() if item.key in first],
            [item for item in self.items.values() if item.key not in first],
        )

    def retirement(self, bound: Bindings) -> Retirement:
        spared = {key for skipped in self.skipped for key in skipped.keeps}
        return plan_retirement(bound, self.items.keys(), spared, self.scoped)


def make_plan(provider: Provider, scoped: Scoped, bound: Bindings) -> Plan:
    return plan_of(provider.items(scoped.snapshot), scoped, bound)


def plan_of(listed: Iterable[Item | Skipped], scoped: Scoped, bound: Bindings) -> Plan:
    items, skipped = _sort_out(listed)
    actions = {key: _action(item, bound.get(key)) for key, item in items.items()}
    return Plan(scoped, items, skipped, actions)


def binding_of(item: Item, remote_id: str | None = None, *, written: bool = True) -> Binding:
    body = item.body if written else None
    links = (item.mentions, item.needs, item.after, item.locks)
    return Binding(item.key, item.kind, item.asset, remote_id, body, *links)


def _action(item: Item, binding: Binding | None) -> Action:
    if binding is None or binding.body is None:
        return Action.ADD
    return Action.KEEP if is_same(binding.body, item.body) else Action.CHANGE


def _sort_out(listed: Iterable[Item | Skipped]) -> tuple[dict[str, Item], tuple[Skipped, ...]]:
    items: dict[str, Item] = {}
    skipped: list[Skipped] = []
    for each in listed:
        if isinstance(each, Skipped):
            skipped.append(each)
        elif (first := items.setdefault(each.key, each)) != each:
            message = f"it would have the same id in this catalog as {first.asset}; rename one"
            skipped.append(Skipped(each.asset, message, mendable=True))
    return items, tuple(skipped)
