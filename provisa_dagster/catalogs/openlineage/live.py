"""A dataset as Marquez shows it."""

from dataclasses import dataclass

from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.standards.openlineage_checks import VERDICTS
from provisa_dagster.standards.openlineage_facets import ENTRY_SOURCE, facets


@dataclass(frozen=True, slots=True)
class Live:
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

    @property
    def description(self) -> str:
        # A run that merely reads the dataset blanks its description, but not the facet.
        documented = self.facets.get("documentation", {}).get("description")
        return self.dataset["description"] or documented or ""

    @property
    def was_described(self) -> bool:
        """Whether the description that we last sent was the model's."""
        return bool(self.last_marked.get("provisa_table", {}).get("described"))

    @property
    def verdicts(self) -> list[Body]:
        return list(self.facets.get(VERDICTS, {}).get("assertions") or ())

    def their_entries(self, facet: str, key: str) -> list[Body]:
        entries = self.facets.get(facet, {}).get(key) or ()
        return [entry for entry in entries if entry.get("source") != ENTRY_SOURCE]

    def as_input(self) -> Body:
        """Merely naming a dataset rewrites its description, so this repeats the one it has."""
        held: Body = {
            key: self.facets[key] for key in ("dataSource", "documentation") if key in self.facets
        }
        if held.get("documentation", {}).get("description") != self.description:
            held |= facets(documentation={"description": self.description})
        return {
            "namespace": self.dataset["namespace"],
            "name": self.dataset["name"],
            "facets": held,
        }

    def edges(self) -> set[tuple[str, str, str, str]]:
        return {
            (each["namespace"], each["dataset"], each["field"], column["name"])
            for column in self.dataset.get("columnLineage") or ()
            for each in column["inputFields"]
        }


def owner_name(entry: Body) -> str:
    """Without the kind that the standard suggests putting first, as in `user:ana`."""
    name = str(entry.get("name") or "")
    kind, _, rest = name.partition(":")
    return rest if kind in ("user", "team", "group") else name
