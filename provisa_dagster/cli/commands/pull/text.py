"""A pull, accepted values and classifications as text for a terminal."""

from collections.abc import Iterator, Sequence
from textwrap import indent

from provisa_dagster.catalogs.readback import Described
from provisa_dagster.readback.accepted import AcceptedLine
from provisa_dagster.readback.compare import Change, Row
from provisa_dagster.readback.flows import Flow
from provisa_dagster.readback.pull import Comparison
from provisa_dagster.readback.sensitive import SensitiveColumn
from provisa_dagster.store.readback.records import Lock

_LABEL_WIDTH = 14


def comparison_text(comparison: Comparison, changes: Sequence[Change]) -> Iterator[str]:
    locked = ", locked to it" * comparison.locked
    yield f"{comparison.table} in {comparison.catalog} ({comparison.provider}){locked}"
    rows = {row.column: row for row in comparison.rows}
    for change in changes:
        yield ""
        yield from _change_text(change, rows[change.value.column])
    if not comparison.changes:
        yield "  It says nothing that the model does not."


def accepted_text(lines: Sequence[AcceptedLine], locks: Sequence[Lock]) -> Iterator[str]:
    for line in lines:
        yield f"{line.id}  {line.value.field} of {line.value.asset}"
        yield _labelled("value", line.value.text)
        yield _labelled("from", f"{line.catalog}, by {line.actor} at {line.at:%Y-%m-%dT%H:%MZ}")
        if line.remark:
            yield _labelled("warning", f"it {line.remark}")
    yield from (f"{each.table} is locked to {each.catalog}, by {each.actor}" for each in locks)
    if not (lines or locks):
        yield "Nothing is accepted or locked."


def sensitive_text(columns: Sequence[SensitiveColumn]) -> Iterator[str]:
    for each in columns:
        says = "; ".join(f"{name}: {', '.join(labels)}" for name, labels in each.labels.items())
        yield f"{'masked  ' if each.masked else 'UNMASKED'}  {each.table}.{each.column}  ({says})"


def _change_text(change: Change, row: Row) -> Iterator[str]:
    value = change.value
    yield f"  {change.id}  {value.field} of {value.column or 'the table'}"
    yield _labelled("model", _held(row.model, value.field) or "(none)")
    yield _labelled("catalog", change.said)
    if change.refusal:
        yield _labelled("not taken", change.refusal)
        return
    if value.text != change.said:
        yield _labelled("taken as", value.text)
    yield _labelled("flows to", "\n".join(map(_flow_text, change.flows)) or "no other catalog")
    if change.note:
        yield _labelled("note", change.note)
    yield from (_labelled("WARNING", each) for each in change.disclosures)


def _held(ours: Described, field: str) -> str | None:
    names = {"owner": ours.owners, "tag": ours.tags, "term": ours.terms}
    return ", ".join(names[field]) if field in names else ours.description


def _flow_text(flow: Flow) -> str:
    narrower = ", which sees less of the model" * flow.narrower
    return f"{flow.catalog} (role {flow.role}){narrower}{', once unlocked' * flow.held_by_lock}"


def _labelled(label: str, text: str) -> str:
    """Further lines are indented too, so that a catalog's text cannot pass for ours."""
    margin = " " * (_LABEL_WIDTH + 2)
    return f"    {label}".ljust(len(margin)) + indent(text, margin).lstrip()
