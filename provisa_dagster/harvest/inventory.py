"""Every table and column that a connection ever had, and what became of each. Pure."""

from collections.abc import Mapping
from datetime import datetime

from pydantic import BaseModel

from provisa_dagster.connectors.found import Extraction, FoundTable, Relation
from provisa_dagster.harvest.drift import (
    Change,
    Kind,
    Pair,
    column_changes,
    column_pairs,
    table_change,
    table_pairs,
)
from provisa_dagster.store.harvest.snapshots import History


class Event(BaseModel):
    snapshot: int
    at: datetime
    change: Kind
    before: str | None = None
    after: str | None = None


class ColumnHistory(BaseModel):
    type: str
    present: bool = True
    events: list[Event] = []


class TableHistory(BaseModel):
    present: bool = True
    events: list[Event] = []
    columns: dict[str, ColumnHistory] = {}
    """By latest name. One that has gone is still here."""


def brought_up_to_date(
    stored: Mapping[Relation, History], old: Extraction, new: Extraction, number: int, at: datetime
) -> dict[Relation, History | None]:
    """Only the histories that change. A renamed table takes its own along, and leaves None."""
    updates: dict[Relation, History | None] = {}
    for pair in table_pairs(old, new):
        then, now = pair.old, pair.new
        if then and now and (then.relation, then.columns) == (now.relation, now.columns):
            continue
        names = list(dict.fromkeys(each.relation for each in (now, then) if each))
        history = TableHistory()
        for name in filter(stored.__contains__, names):
            earlier = TableHistory.model_validate(stored[name])
            history.events += earlier.events
            history.columns |= earlier.columns
        _record(history, names[0], pair, number, at)
        updates |= dict.fromkeys(names[1:])
        updates[names[0]] = history.model_dump(mode="json", exclude_defaults=True)
    return updates


def _record(
    history: TableHistory, name: Relation, pair: Pair[FoundTable], number: int, at: datetime
) -> None:
    def event(of: Change) -> Event:
        return Event(snapshot=number, at=at, change=of.kind, before=of.before, after=of.after)

    history.present = pair.new is not None
    if change := table_change(pair):
        history.events.append(event(change))
    for columns in column_pairs(pair.old, pair.new):
        known = [each for each in (columns.new, columns.old) if each]
        earlier = (history.columns.get(n) for n in dict.fromkeys(each.name for each in known))
        events = [past for each in earlier if each for past in each.events]
        events += map(event, column_changes(name, columns))
        if known[-1].name != known[0].name:
            history.columns.pop(known[-1].name, None)
        history.columns[known[0].name] = ColumnHistory(
            type=known[0].type, present=columns.new is not None, events=events
        )
