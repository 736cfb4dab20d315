"""What a lock, and lifting it, does to a dataset's descriptions. Pure.

DataHub has two for each table and column: its publisher's, and an editable one that is shown first.
"""

from collections.abc import Mapping

from provisa_dagster.catalogs.datahub.proposals import Live
from provisa_dagster.catalogs.protocol import Body

TABLE, FIELDS = "datasetProperties", "schemaMetadata"
EDITED_TABLE, EDITED_FIELDS = "editableDatasetProperties", "editableSchemaMetadata"
_LISTS = {FIELDS: "fields", EDITED_FIELDS: "editableSchemaFieldInfo"}


def fields_in(aspects: Live | Mapping[str, Body], aspect: str) -> dict[str, Body]:
    held = aspects.aspects if isinstance(aspects, Live) else aspects
    return {each["fieldPath"]: each for each in held.get(aspect, {}).get(_LISTS[aspect], ())}


def copy_as_locked(wanted: Body, live: Live) -> Body:
    """Our own dataset, with each description that it has already."""
    held = fields_in(live, FIELDS)
    fields = [
        _keeping(each, held.get(path, {})) for path, each in fields_in(wanted, FIELDS).items()
    ]
    return wanted | {
        TABLE: _keeping(wanted[TABLE], live[TABLE]),
        FIELDS: wanted[FIELDS] | {"fields": fields},
    }


def annotations_as_locked(wanted: Body, live: Live) -> Body:
    """Our annotations, which then neither replace an edit nor cover the crawler's text."""

    def kept(ours: Body, edited: Body, crawled: Body) -> Body:
        return _keeping(_undescribed(ours) if crawled.get("description") else ours, edited)

    edited, crawled = fields_in(live, EDITED_FIELDS), fields_in(live, FIELDS)
    fields = (
        kept(each, edited.get(path, {}), crawled.get(path, {}))
        for path, each in fields_in(wanted, EDITED_FIELDS).items()
    )
    return wanted | {
        EDITED_TABLE: kept(wanted.get(EDITED_TABLE, {}), live[EDITED_TABLE], live[TABLE]),
        EDITED_FIELDS: {_LISTS[EDITED_FIELDS]: [each for each in fields if len(each) > 1]},
    }


def edits_given_up(wanted: Body, live: Live) -> dict[str, Body]:
    """The editable aspects of our own dataset, without the descriptions that hide one of ours."""
    aspects = {}
    if wanted[TABLE].get("description"):
        aspects[EDITED_TABLE] = _undescribed(live[EDITED_TABLE])
    if edited := fields_in(live, EDITED_FIELDS):
        ours = {path for path, each in fields_in(wanted, FIELDS).items() if "description" in each}
        fields = [_undescribed(each) if path in ours else each for path, each in edited.items()]
        aspects[EDITED_FIELDS] = live[EDITED_FIELDS] | {_LISTS[EDITED_FIELDS]: fields}
    return aspects


def _keeping(ours: Body, held: Body) -> Body:
    return ours | {"description": held["description"]} if held.get("description") else ours


def _undescribed(holder: Body) -> Body:
    return {key: value for key, value in holder.items() if key != "description"}
