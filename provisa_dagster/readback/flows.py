"""Where an accepted value would go, and what it would give away there."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from provisa_dagster.model.accepted import Value
from provisa_dagster.model.types import Model
from provisa_dagster.orgs.effective import Effective
from provisa_dagster.orgs.target import Target
from provisa_dagster.publish.snapshots import Snapshots
from provisa_dagster.snapshot.groupings import People
from provisa_dagster.snapshot.prose import WithheldNames
from provisa_dagster.snapshot.types import Snapshot


@dataclass(frozen=True, slots=True)
class Flow:
    catalog: str
    role: str
    narrower: bool
    """It lacks a table or column that the value's own catalog has."""
    held_by_lock: bool
    """It keeps its own description until the table is unlocked there."""
    discloses: tuple[str, ...]
    """The tables and columns that the value names, and that are withheld from this catalog."""


class Flows:
    """From one catalog, for one table."""

    def __init__(
        self, effective: Effective, snapshots: Snapshots, source: Target, table: str
    ) -> None:
        model = effective.model
        self._people = People(model, datetime.now(UTC).date())
        seen = snapshots.of(model, source).snapshot
        self._receivers = [
            _Receiver(model, target, snapshot, seen)
            for target in effective.settings.targets.values()
            if target.role and target.id != source.id
            if table in (snapshot := snapshots.of(model, target).snapshot).table_named
        ]

    def of(self, value: Value) -> Iterator[Flow]:
        if value.field != "owner" or self._people.named([value.text]):
            yield from (each.flow(value) for each in self._receivers if each.gets(value))


@dataclass
class _Receiver:
    model: Model
    target: Target
    snapshot: Snapshot
    source: Snapshot

    def gets(self, value: Value) -> bool:
        columns = (column.name for column in self.snapshot.table_named[value.table].columns)
        if value.column is not None and value.column not in columns:
            return False
        return value.field != "term" or any(t.name == value.text for t in self.snapshot.terms)

    def flow(self, value: Value) -> Flow:
        text = value.text
        if value.field == "tag" and (tag := self.model.tags.get(text.partition(":")[0])):
            text += f"\n{tag.description}"  # a tag's definition travels with it
        named = self._names.named_in(text) | self._names.own_in(value.table, text)
        return Flow(
            self.target.id,
            self.snapshot.role,
            self._narrower,
            value.field == "description" and value.table in self.target.locked,
            () if value.field == "term" else tuple(sorted(named)),  # the term is there already
        )

    @cached_property
    def _names(self) -> WithheldNames:
        return WithheldNames(self.model, self.snapshot)

    @cached_property
    def _narrower(self) -> bool:
        return not _columns(self.source) <= _columns(self.snapshot)


def _columns(snapshot: Snapshot) -> set[tuple[str, str]]:
    return {(table.name, column.name) for table in snapshot.tables for column in table.columns}
