"""The smallest PATCH that gives a live resource our notes and keeps everyone else's. Pure."""

from collections.abc import Mapping

from provisa_dagster.catalogs.analytics_hub.home import MARK_PREFIX
from provisa_dagster.catalogs.analytics_hub.notes import (
    LONGEST_DESCRIPTION,
    LONGEST_OF_A_COLUMN,
    TAG_PREFIX,
)
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.catalogs.warehouse.comments import Lock, lock_of, merged

NO_NOTES: Body = {"description": "", "labels": {}}

OUR_LABELS = (MARK_PREFIX, TAG_PREFIX)
_MOST_LABELS = 64


def noting(live: Body, notes: Body, last: Body | None) -> Body:
    """`last` is the notes that we last wrote, if the store knows them."""
    last, lock = last or NO_NOTES, lock_of(notes, last)
    patch = labelling(live, notes["labels"])
    held = live.get("description", "")
    text = merged(notes["description"], held, last["description"], lock)[:LONGEST_DESCRIPTION]
    if text != held:
        patch["description"] = text or None
    due, before = _by_column(notes), _by_column(last)
    fields = [_described(field, due, before, lock) for field in fields_of(live)]
    if fields != fields_of(live):  # whole, since a field's omitted policy tags would be erased
        patch["schema"] = {**live["schema"], "fields": fields}
    return patch


def labelling(live: Body, labels: Mapping[str, str]) -> Body:
    """The mark comes before tags, which take what room other people's labels leave."""
    held = live.get("labels", {})
    ours = {key: value for key, value in held.items() if key.startswith(OUR_LABELS)}
    marks = sum(key.startswith(MARK_PREFIX) for key in labels)
    room = max(marks, _MOST_LABELS - len(held) + len(ours))
    due = dict(sorted(labels.items(), key=lambda label: label[0].startswith(TAG_PREFIX))[:room])
    changed = {key: due.get(key) for key in ours | due if ours.get(key) != due.get(key)}
    return {"labels": changed} if changed else {}


def not_held(written: Body, notes: Body) -> list[str]:
    """Warnings of the notes that found no place on the resource."""
    columns = {field["name"].lower() for field in fields_of(written)}
    warnings = []
    if labels := [key for key in notes["labels"] if key not in written.get("labels", {})]:
        warnings.append(f"it can have {_MOST_LABELS} labels, so it lacks {', '.join(labels)}")
    if missing := [name for name in notes.get("columns", ()) if name.lower() not in columns]:
        warnings.append(f"the table in BigQuery lacks the columns {', '.join(missing)}")
    return warnings


def fields_of(table: Body) -> list[Body]:
    return list(table.get("schema", {}).get("fields", ()))


def _by_column(notes: Body) -> dict[str, str]:
    return {name.lower(): text for name, text in notes.get("columns", {}).items()}


def _described(field: Body, due: Mapping[str, str], before: Mapping[str, str], lock: Lock) -> Body:
    name, held = field["name"].lower(), field.get("description", "")
    text = merged(due.get(name, ""), held, before.get(name, ""), lock)[:LONGEST_OF_A_COLUMN]
    return field if text == held else {**field, "description": text}
