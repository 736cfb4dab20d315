"""Our part of a dataset laid over what Marquez holds, and whether it holds that already."""

from provisa_dagster.catalogs.openlineage.live import Live, owner_name
from provisa_dagster.catalogs.openlineage.locks import as_locked
from provisa_dagster.catalogs.openlineage.mapping import KEEP
from provisa_dagster.catalogs.openlineage.names import spell
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.standards.openlineage_checks import VERDICTS, our_params
from provisa_dagster.standards.openlineage_facets import MARK, facets, is_ours


def edges_of(dataset: Body) -> set[tuple[str, str, str, str]]:
    return {
        (each["namespace"], each["name"], each["field"], column)
        for column, derivation in dataset["facets"]["columnLineage"]["fields"].items()
        for each in derivation["inputFields"]
    }


def merged(ours: Body, live: Live | None) -> Body:
    """Facets belong to a version, so what others said is lost unless our event repeats it."""
    if live is None:
        return ours
    keep, held = ours.get(KEEP, {}), live.facets
    stated = as_locked(ours["facets"], live) if keep.get("descriptions") else ours["facets"]
    theirs = {key: facet for key, facet in held.items() if not is_ours(facet)}
    fields = _fields(stated["schema"]["fields"], live)
    columns = {None, *(field["name"] for field in fields)}
    tags = [tag for tag in live.their_entries("tags", "tags") if tag.get("field") in columns]
    combined = stated | facets(
        documentation={"description": stated["documentation"]["description"] or _their_text(live)},
        schema={"fields": fields},
        tags={"tags": stated["tags"]["tags"] + tags},
        ownership={"owners": _owners(stated["ownership"]["owners"], live)},
    )
    if is_ours(held.get(VERDICTS)):
        checks = (None, *keep.get("verdicts", ()))
        kept = [x for x in live.verdicts if our_params(x).get("id") in checks]
        combined |= facets(
            **{VERDICTS: {"assertions": [x for x in kept if x.get("column") in columns]}}
        )
    if "columnLineage" in theirs and not stated["columnLineage"]["fields"]:
        del combined["columnLineage"]
    return ours | {"facets": theirs | combined}


def is_held(wanted: Body, live: Live) -> bool:
    shown, expected = live.dataset, wanted["facets"]
    return (
        not shown.get("deleted")
        and (shown["description"] or "") == expected["documentation"]["description"]
        # A producer that reads our table can add columns to our version, and none can be removed.
        and _column_rows(expected["schema"]["fields"]) <= _column_rows(shown["fields"])
        and expected[MARK].items() <= shown["facets"].get(MARK, {}).items()
        and all(shown["facets"].get(key) == expected[key] for key in expected.keys() - {MARK})
    )


def _owners(stated: list[Body], live: Live) -> list[Body]:
    """One that the model took from here is not listed a second time."""
    theirs = live.their_entries("ownership", "owners")
    present = set(map(owner_name, theirs))
    return [x for x in stated if x["type"] != "OWNER" or owner_name(x) not in present] + theirs


def _their_text(live: Live) -> str:
    return "" if live.was_described else live.description


def _fields(stated: list[Body], live: Live) -> list[Body]:
    """A column that the model does not describe keeps a description that was never ours."""
    were_ours = {spell(column["name"]) for column in live.our_columns if column["described"]}
    theirs = {
        field["name"]: {"description": field["description"]}
        for field in live.dataset["fields"]
        if field["description"] and field["name"] not in were_ours
    }
    return [theirs.get(field["name"], {}) | field for field in stated]


def _column_rows(fields: list[Body]) -> set[tuple[str, str, str | None]]:
    return {(field["name"], field["type"], field.get("description")) for field in fields}
