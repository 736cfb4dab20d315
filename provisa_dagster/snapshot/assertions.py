"""What a role may be told of a reported check: all of it, its verdict alone, or nothing."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from urllib.parse import unquote, urlsplit

from provisa_dagster.model.types import Model
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.hidden_names import HiddenNames
from provisa_dagster.snapshot.locating import locate
from provisa_dagster.snapshot.metric_kinds import only_counts
from provisa_dagster.snapshot.types import Assertion, Table
from provisa_dagster.snapshot.withheld import Cause, Scoped


@dataclass(frozen=True, slots=True)
class Told:
    assertion: Assertion
    metric: bool
    link: bool


@dataclass(frozen=True, slots=True)
class Untold:
    reason: str
    unmatched: bool = False
    """The model lacks its table or column. Otherwise it is withheld."""


class Disclosure:
    def __init__(self, model: Model, scoped: Scoped) -> None:
        self._model = model
        self._scoped = scoped
        self._names = HiddenNames(model, scoped.snapshot)
        self.of = cache(self._of)

    def allows_link(self, told: Told, link: str) -> bool:
        table = self._scoped.snapshot.table_named[told.assertion.table]
        beyond_host = unquote(" ".join(urlsplit(link)[2:]))
        return told.link and not self._names.withheld_in(beyond_host, table)

    def _of(self, reported: Assertion) -> Told | Untold:
        place = locate(self._model, reported.table, reported.column)
        if isinstance(place, str):
            return Untold(place, unmatched=True)
        check = replace(reported, table=place[0], column=place[1])
        withheld = self._scoped.withheld
        if cause := withheld.get(mentions.table(check.table)):
            return Untold(f"its table is withheld ({cause})")
        if check.column and (cause := withheld.get(mentions.column(check.table, check.column))):
            return Untold(f"its column is withheld ({cause})")
        table = self._scoped.snapshot.table_named[check.table]
        texts = (check.check_id, check.name, check.kind, check.dimension or "")
        if any(self._names.withheld_in(text, table) for text in texts):
            return Untold("its id, name, kind or dimension names something withheld")
        if self._in_clear(check, table, texts):
            return Told(check, only_counts(check.kind) or self._all_clear(check, table), True)
        return Told(check, False, True) if only_counts(check.kind) else _nameless(check)

    def _in_clear(self, check: Assertion, table: Table, texts: Iterable[str]) -> bool:
        return (
            table.unshareable is None
            and not any(each.unshareable for each in table.columns if each.name == check.column)
            and not any(self._names.unclear_in(text, table) for text in texts)
        )

    def _all_clear(self, check: Assertion, table: Table) -> bool:
        """A check of the whole table, such as custom SQL, may have measured any of its columns."""
        clear = sum(column.unshareable is None for column in table.columns)
        return check.column is not None or clear == len(self._model.tables[table.name].columns)


def with_assertions(model: Model, scoped: Scoped, reported: Iterable[Assertion]) -> Scoped:
    disclosure = Disclosure(model, scoped)
    assertions: list[Assertion] = []
    withheld = dict(scoped.withheld)
    for check in reported:
        told = disclosure.of(check)
        if isinstance(told, Told):
            assertions.append(told.assertion)
            hidden = told.assertion.check_id != check.check_id
        else:
            hidden = not told.unmatched
        if hidden:
            withheld[mentions.check(check.check_id)] = Cause.NAMES_WITHHELD
    snapshot = replace(scoped.snapshot, assertions=tuple(assertions))
    return replace(scoped, snapshot=snapshot, withheld=withheld)


def _nameless(check: Assertion) -> Told:
    """Tools put a check's arguments, such as the accepted values, in its id, name and link."""
    stand_in = f"check-{sha256(check.check_id.encode()).hexdigest()[:16]}"
    name = f"{check.kind} on {check.column}" if check.column else check.kind
    return Told(replace(check, check_id=stand_in, name=name), False, False)
