"""A catalog's words for a table beside the model's, and what of them could be accepted."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from provisa_dagster.catalogs.readback import Described, Readout
from provisa_dagster.model.accepted import Field, Limits, Value
from provisa_dagster.model.types import Column, Model, Table
from provisa_dagster.readback.flows import Flow, Flows
from provisa_dagster.readback.spelling import Spelling, last_part
from provisa_dagster.snapshot.types import ColumnName, SignalKind, Snapshot

_LONGEST_DESCRIPTION = 50_000
_LONGEST_NAME = 200
_UNAPPROVED = "the link is published only where the model itself approves this term"


@dataclass(frozen=True, slots=True)
class Row:
    column: str | None
    """None for the table itself."""
    model: Described
    catalog: Described


@dataclass(frozen=True, slots=True)
class Change:
    """Something that the catalog says and the model does not."""

    id: str
    value: Value
    said: str
    """As the catalog spells it."""
    refusal: str | None
    """Why it cannot be accepted."""
    note: str | None
    flows: tuple[Flow, ...]
    """The other catalogs that would be sent it."""

    @property
    def disclosures(self) -> list[str]:
        return [
            f"it names {', '.join(flow.discloses)}, withheld from {flow.catalog} (role {flow.role})"
            for flow in self.flows
            if flow.discloses
        ]


class Comparer:
    def __init__(self, model: Model, snapshot: Snapshot, readout: Readout) -> None:
        self._snapshot = snapshot
        self._spelling = Spelling(model)
        self._limits = Limits(model)
        table = self._table = model.tables[readout.table]
        self._columns = {column.name: column for column in table.columns}
        shown = snapshot.table_named[table.name]
        self.rows = [Row(None, self._ours(table, [t.label for t in shown.tags]), readout.itself)]
        self.rows += [
            Row(
                column.name,
                self._ours(self._columns[column.name], [tag.label for tag in column.tags]),
                readout.columns.get(column.name, Described()),
            )
            for column in shown.columns
        ]

    def changes(self, flows: Flows) -> list[Change]:
        found: dict[Value, Change] = {}
        approved = {term.name for term in self._snapshot.terms}
        for row in self.rows:
            for field, said, text in self._differences(row):
                value = Value(self._table.name, row.column, field, text)
                refusal = self._refusal(value, said)
                note = _UNAPPROVED if field == "term" and text not in approved else None
                reaches = () if refusal else tuple(flows.of(value))
                found.setdefault(value, Change(value.id, value, said, refusal, note, reaches))
        return list(found.values())

    def _ours(self, holder: Table | Column, tags: list[str]) -> Described:
        terms = self._snapshot.terms
        if isinstance(holder, Table):
            owners, derived = holder.owners, [t.name for t in terms if holder.name in t.tables]
        else:
            column = ColumnName(self._table.name, holder.name)
            owners, derived = (), [term.name for term in terms if column in term.columns]
        linked = tuple(dict.fromkeys((*derived, *holder.terms)))
        return Described(holder.description, owners, tuple(tags), linked)

    def _differences(self, row: Row) -> Iterator[tuple[Field, str, str]]:
        """Only what the catalog adds. What it lacks is never taken from the model."""
        ours, theirs, spelling = row.model, row.catalog, self._spelling
        if (text := theirs.description) and text.split() != (ours.description or "").split():
            yield "description", text, text
        owners = {spelling.owner(name).casefold() for name in ours.owners}
        for name in theirs.owners:
            if (owner := spelling.owner(name)).casefold() not in owners:
                yield "owner", name, owner
        for name in theirs.tags:
            if (tag := spelling.tag(name, "column" if row.column else "table")) not in ours.tags:
                yield "tag", name, tag
        for name in theirs.terms:
            if (term := spelling.term(name)) not in ours.terms:
                yield "term", name, term

    def _refusal(self, value: Value, said: str) -> str | None:
        longest = _LONGEST_DESCRIPTION if value.field == "description" else _LONGEST_NAME
        if len(value.text) > longest:
            return f"it is longer than {longest:,} characters"
        if value.field == "tag":
            # Some catalogs hold signals as tags, where this one would pass for the real thing.
            if (name := last_part(value.text).casefold()) in get_args(SignalKind):
                return f"'{name}' is a signal, which only the model's own rules can give"
            if reason := self._limits.why_it_governs(said):
                return reason
        return self._limits.why_not(value)
