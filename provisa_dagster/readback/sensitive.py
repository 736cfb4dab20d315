"""The columns that catalogs call sensitive, and whether the model masks them."""

from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby

from provisa_dagster.model.types import Model
from provisa_dagster.store.readback.classifications import REASON, read_verdicts
from provisa_dagster.store.store import Store


@dataclass(frozen=True, slots=True)
class SensitiveColumn:
    table: str
    column: str
    masked: bool
    """The model masks it for some role."""
    visible_to: tuple[str, ...]
    """As the model grants it. Empty is every role that reaches its domain, unless restricted."""
    labels: dict[str, list[str]]
    """By catalog, the tags and terms that say so."""
    seen_at: datetime
    reason: str = REASON


def sensitive_in(model: Model, store: Store) -> list[SensitiveColumn]:
    """Those that the model still has."""
    found = []
    for (name, wanted), group in groupby(
        read_verdicts(store, model.org), lambda each: (each.table, each.column)
    ):
        columns = model.tables[name].columns if name in model.tables else ()
        if column := next((each for each in columns if each.name == wanted), None):
            verdicts = list(group)
            found.append(
                SensitiveColumn(
                    name,
                    wanted,
                    any(entry.type for entry in column.masks),
                    column.visible_to,
                    {each.catalog: each.labels for each in verdicts},
                    datetime.fromtimestamp(max(each.seen_at for each in verdicts), UTC),
                )
            )
    return found
