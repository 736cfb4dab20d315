"""The descriptions that an asset has, and our form with them kept for a lock. Pure."""

import json

from provisa_dagster.catalogs.datazone.kinds import ASSET, LONGEST_FORM, TABLE_FORM, Form, as_text
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.names.lengths import cut

_DETAILS = Form("AssetCommonDetailsForm", (), prose="summary")
_BUSINESS_COLUMNS = Form("ColumnBusinessMetadataForm", (), prose="")


def columns_in(form: Body) -> dict[str, Body]:
    """A steward can edit the form, so the field may hold anything."""
    try:
        return {column["name"]: column for column in json.loads(form.get("columns", "[]"))}
    except (ValueError, TypeError, KeyError):
        return {}


def of_asset(live: Body) -> str:
    """An edited description comes before a summary or a readme, and those before our text."""
    held, whole = live.get("description", ""), TABLE_FORM.on(live).get("description", "")
    edited = held if held != cut(whole, ASSET.longest_description) else ""
    details = _DETAILS.on(live)
    return str(edited or details.get("summary") or details.get("readMe") or (held and whole))


def of_columns(live: Body) -> dict[str, Body]:
    """Ours, under what stewards say in DataZone's own form, which an adopted asset can have."""
    columns = columns_in(TABLE_FORM.on(live))
    for entry in _BUSINESS_COLUMNS.on(live).get("columnsBusinessMetadata") or ():
        if isinstance(entry, dict) and (name := entry.get("columnIdentifier")) in columns:
            columns[name] |= {k: entry[k] for k in ("description", "glossaryTerms") if entry.get(k)}
    return columns


def as_locked(content: Body, live: Body) -> Body:
    form = TABLE_FORM.on(live)
    kept, held = content | _described(form), columns_in(form)
    if columns := columns_in(content):
        kept["columns"] = as_text([c | _described(held.get(n, {})) for n, c in columns.items()])
    # A form that is too long is refused, and would go on showing a withheld column.
    return kept if len(as_text(kept)) <= LONGEST_FORM else content


def _described(holder: Body) -> Body:
    return {"description": holder["description"]} if holder.get("description") else {}
