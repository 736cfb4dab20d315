"""The SQL that a plan comes to, in the order in which a publish would send it. Pure."""

from collections.abc import Iterator, Sequence

from provisa_dagster.catalogs.protocol import Binding, Bindings
from provisa_dagster.catalogs.warehouse.statements import SQL, between
from provisa_dagster.publish.ordering import stages
from provisa_dagster.publish.plan import Action, Plan
from provisa_dagster.publish.retirement import Retirement


def script_of(plan: Plan, bound: Bindings, retirement: Retirement) -> tuple[str, ...]:
    """A statement that several items need stands once, where it is first needed."""
    changed = [
        item
        for item in plan.items.values()
        if SQL in item.body and plan.actions[item.key] is not Action.KEEP
    ]
    writes = (
        statement
        for stage in stages(changed)
        for item in stage
        for statement in between(bound[item.key].body if item.key in bound else None, item.body)
    )
    gone = (*retirement.gone, *retirement.withheld_with_gone)
    return (*_undoing(retirement.withheld), *dict.fromkeys(writes), *_undoing(gone))


def _undoing(bindings: Sequence[Binding]) -> Iterator[str]:
    for stage in reversed(stages([each for each in bindings if SQL in (each.body or ())])):
        for binding in stage:
            yield from between(binding.body, None)
