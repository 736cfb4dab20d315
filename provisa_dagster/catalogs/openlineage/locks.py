"""A locked table's dataset, with the descriptions that Marquez has for it. Pure."""

from provisa_dagster.catalogs.openlineage.live import Live
from provisa_dagster.catalogs.openlineage.names import spell
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.standards.openlineage_facets import facets, is_ours


def as_locked(stated: Body, live: Live) -> Body:
    """Our facets. Each `described` says whose the text is, for when the lock is lifted."""
    table, text = stated["provisa_table"], stated["documentation"]["description"]
    if live.description:
        text = live.description
        was_ours = text == _last_written(live, "documentation").get("description")
        table = table | {"described": was_ours and live.was_described}
    held = {x["name"]: x["description"] for x in live.dataset["fields"] if x["description"]}
    written = {
        x["name"]: x.get("description") for x in _last_written(live, "schema").get("fields", ())
    }
    described = {spell(column["name"]) for column in live.our_columns if column["described"]}
    columns = [
        column | {"described": name in described and held[name] == written.get(name)}
        if (name := spell(column["name"])) in held
        else column
        for column in table.get("columns", ())
    ]
    fields = [
        field | {"description": held[field["name"]]} if field["name"] in held else field
        for field in stated["schema"]["fields"]
    ]
    kept = facets(documentation={"description": text}, schema={"fields": fields})
    return stated | kept | {"provisa_table": table | {"columns": columns}}


def _last_written(live: Live, key: str) -> Body:
    facet: Body = live.last_marked.get(key, {})
    return facet if is_ours(facet) else {}
