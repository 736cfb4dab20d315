"""The values that were accepted: as a list, and as YAML to move into the model's file."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from provisa_dagster.model.accepted import Limits, Value, new_assignments, with_accepted
from provisa_dagster.model.types import Assignment, Column, Model, Table
from provisa_dagster.orgs.decided import remark_on
from provisa_dagster.readback.pull import table_named
from provisa_dagster.standards.yaml_text import yaml_text
from provisa_dagster.store.readback.decisions import read_decisions
from provisa_dagster.store.readback.records import Accepted, Decisions
from provisa_dagster.store.store import Store

_HEADING = "# Merge these keys into the model's own entries. Then the values can be undone.\n"


@dataclass(frozen=True, slots=True)
class AcceptedLine:
    id: str
    value: Value
    catalog: str
    actor: str
    at: datetime
    remark: str | None
    """That it is not used, and why; or that it hides a later edit."""


def decisions_about(
    model: Model, store: Store, table: str | None = None, catalog: str | None = None
) -> Decisions:
    """A table that has left the model is still found by its full name."""
    held = read_decisions(store, model.org)
    if table and table not in {v.table for v in held.values} | {e.table for e in held.locks}:
        table = table_named(model, table)

    def wanted(its_table: str, its_catalog: str) -> bool:
        return (table or its_table, catalog or its_catalog) == (its_table, its_catalog)

    return Decisions(
        tuple(each for each in held.accepted if wanted(each.value.table, each.catalog)),
        tuple(each for each in held.locks if wanted(each.table, each.catalog)),
    )


def accepted_lines(written: Model, accepted: Sequence[Accepted]) -> list[AcceptedLine]:
    limits = Limits(written)
    return [
        AcceptedLine(
            each.value.id,
            each.value,
            each.catalog,
            each.actor,
            datetime.fromtimestamp(each.at, UTC),
            remark_on(written, limits, each),
        )
        for each in sorted(accepted, key=_in_reading_order)
    ]


def accepted_yaml(written: Model, accepted: Sequence[Accepted]) -> str:
    """Only what the model lacks. A list is given whole, with the model's own entries."""
    limits = Limits(written)
    values = [each.value for each in sorted(accepted, key=_in_reading_order)]
    values = [value for value in values if limits.why_not(value) is None]
    # A model file would resolve it, and so publish whichever variable a catalog's editor named.
    left_out = [value for value in values if "${" in value.text]
    values = [value for value in values if "${" not in value.text]
    merged = with_accepted(written, values)
    names = dict.fromkeys(value.table for value in values)
    tables = (_table_entry(written.tables[name], merged.tables[name]) for name in names)
    sections = {
        "tables": list(filter(None, tables)),
        "tags": [{"id": tag} for tag in merged.tags if tag not in written.tags],
        "tag_assignments": list(map(_assignment_entry, new_assignments(written, values))),
    }
    document = {name: entries for name, entries in sections.items() if entries}
    notes = "".join(
        f"# The {value.field} {value.id} is left out: a file would read its ${{ as a reference.\n"
        for value in left_out
    )
    return notes + (_HEADING + yaml_text(document) if document else "# Nothing to merge.\n")


def _in_reading_order(accepted: Accepted) -> tuple[str, str, str, str]:
    value = accepted.value
    return value.table, value.column or "", value.field, value.text


def _table_entry(written: Table, merged: Table) -> dict[str, Any]:
    keys = _changed_keys(written, merged)
    if merged.owners != written.owners:
        keys["owners"] = list(merged.owners)
    columns = [
        {"name": before.name} | _changed_keys(before, after)
        for before, after in zip(written.columns, merged.columns, strict=True)
        if before != after
    ]
    if columns:
        keys["columns"] = columns
    identity = {"source_id": written.source, "schema": written.schema, "table": written.table}
    return identity | keys if keys else {}


def _changed_keys(written: Table | Column, merged: Table | Column) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    if merged.description != written.description:
        keys["description"] = merged.description
    if merged.terms != written.terms:
        keys["terms"] = list(merged.terms)
    return keys


def _assignment_entry(each: Assignment) -> dict[str, str]:
    keys = {
        "tag_id": ":".join(filter(None, (each.tag, each.parameter))),
        "object_type": each.object_type,
        "table_ref": each.target,
        "column_name": each.column,
        "reason": each.reason,
    }
    return {key: text for key, text in keys.items() if text}
