"""Which of the outstanding results a target may be sent now, and why not the rest. Pure."""

from collections.abc import Iterable
from dataclasses import dataclass

from provisa_dagster.catalogs.protocol import Bindings
from provisa_dagster.catalogs.results import Result
from provisa_dagster.model.types import Model
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.assertions import Disclosure, Untold
from provisa_dagster.snapshot.types import Assertion
from provisa_dagster.snapshot.withheld import Scoped
from provisa_dagster.store.quality.receipts import State
from provisa_dagster.store.quality.results import StoredResult

_UNPUBLISHED = "it has not been published to this catalog yet; its results follow the publish"


@dataclass(frozen=True, slots=True)
class Held:
    state: State
    reason: str


class Sorter:
    def __init__(self, model: Model, scoped: Scoped, bound: Bindings) -> None:
        self._disclosure = Disclosure(model, scoped)
        self._assertions = {each.check_id: each for each in scoped.snapshot.assertions}
        self._published = _published(bound)

    def sort(self, stored: StoredResult) -> Result | Held:
        """Each is judged by what it said itself, since its check may have been changed since."""
        told = self._disclosure.of(stored.check)
        if isinstance(told, Untold):
            return Held(State.UNMATCHED if told.unmatched else State.WITHHELD, told.reason)
        assertion = self._assertions.get(told.assertion.check_id)
        if assertion is None:
            return Held(State.WITHHELD, "its check, as last reported, is not published")
        if _place(assertion) != _place(told.assertion):
            return Held(State.DROPPED, "its check has since moved to another table or column")
        if not _place(assertion) <= self._published:
            return Held(State.UNMATCHED, _UNPUBLISHED)
        linked = stored.link and self._disclosure.allows_link(told, stored.link)
        return Result(
            assertion,
            stored.status,
            stored.at,
            stored.metric_value if told.metric else None,
            stored.link if linked else None,
        )


def asset_of(check: Assertion) -> str:
    return check.table if check.column is None else f"{check.table}.{check.column}"


def _place(assertion: Assertion) -> frozenset[str]:
    columns: Iterable[str] = filter(None, [assertion.column])
    return mentions.table_with_columns(assertion.table, columns)


def _published(bound: Bindings) -> set[str]:
    written = (each.mentions for each in bound.values() if each.body is not None)
    return {mention for named in written if not mentions.checks_in(named) for mention in named}
