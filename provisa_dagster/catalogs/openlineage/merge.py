"""Our part of a dataset laid over what Marquez holds, and whether it holds that already."""

from dataclasses import dataclass

from provisa_dagster.catalogs.openlineage.names import spell
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.standards.openlineage_facets import ENTRY_SOURCE, MARK, facets, is_ours


@dataclass(frozen=True, slots=True)
class Live:
    """A dataset as Marquez shows it."""

    dataset: Body
    last_marked: Body
    """The facets of the version that was last given a mark; empty if none ever was."""

    @property
    def facets(self) -> Body:
        # Another producer's event starts a version that has only its own facets.
        shown: Body = self.dataset["facets"]
        return self.last_marked | shown

    @property
    def our_columns(self) -> list[Body]:
        return list(self.last_marked.get("provisa_table", {}).get("columns", ()))

    def edges(self) -> set[tuple[str, str, str, str]]:
        return {
            (each["namespace"], each["dataset"], each["field"], column["name"])
            for column in self.dataset.get("columnLineage") or ()
            for each in column["inputFields"]
        }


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
    stated, held = ours["facets"], live.facets
    theirs = {key: facet for key, facet in held.items() if not is_ours(facet)}
    fields = _fields(stated["schema"]["fields"], live)
    columns = {None, *(field["name"] for field in fields)}
    tags = [tag for tag in _their_entries(held, "tags", "tags") if tag.get("field") in columns]
    owners = _their_entries(held, "ownership", "owners")
    combined = stated | facets(
        documentation={"description": stated["documentation"]["description"] or _their_text(live)},
        schema={"fields": fields},
        tags={"tags": stated["tags"]["tags"] + tags},
        ownership={"owners": stated["ownership"]["owners"] + owners},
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


def _their_entries(held: Body, facet: str, key: str) -> list[Body]:
    entries = held.get(facet, {}).get(key) or ()
    return [entry for entry in entries if entry.get("source") != ENTRY_SOURCE]


def _their_text(live: Live) -> str:
    if live.last_marked.get("provisa_table", {}).get("described"):
        return ""
    # A run that merely reads the dataset blanks its description, but not the facet.
    documented = live.facets.get("documentation", {}).get("description")
    return live.dataset["description"] or documented or ""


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
