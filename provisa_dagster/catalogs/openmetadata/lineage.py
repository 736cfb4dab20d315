"""Column lineage. Two tables have one edge, which we share with stewards and connectors."""

from collections.abc import Iterator, Mapping, Sequence

from provisa_dagster.catalogs.attach import matches
from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.api import Api
from provisa_dagster.catalogs.openmetadata.locator import Locator
from provisa_dagster.catalogs.openmetadata.marks import Owner, claims_in, escaped, unmarked_text
from provisa_dagster.catalogs.openmetadata.patches import reference
from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome

Pairs = dict[tuple[str, str], str]
"""The function between each two columns, by their FQNs."""


class Lineage:
    def __init__(self, api: Api, locator: Locator, owner: Owner) -> None:
        self._api = api
        self._locator = locator
        self._owner = owner
        self._written: set[tuple[str, str]] = set()

    def write(self, item: Item) -> Outcome:
        source, view = map(self._locator.live, item.needs)
        wanted, lacking = _pairs_between(source, view, item.body["columns"])
        live = self._upstream(view).get(source["id"])
        details = {"source": "ViewLineage"} if live is None else live
        if claims_in(details) and not self._owner.marked(details) and not self._owner.adopts:
            return Outcome.not_ours(item.key)
        self._written.add((source["id"], view["id"]))
        theirs = _theirs(details)
        drawn = _pairs_in(theirs)
        ours = {pair: function for pair, function in wanted.items() if pair not in drawn}
        claims = {
            "edge": ["ours"] if live is None else claims_in(details).get("edge", []),
            "column": [names.digest(*pair) for pair in ours],
        }
        description = self._owner.describe(details, unmarked_text(details), claims)
        if (description, drawn | ours) != (
            details.get("description"),
            _pairs_in(_entries(details)),
        ):
            entries = [*theirs, *_as_entries(ours)]
            self._put(source, view, details | {"description": description}, entries)
        note = f"no lineage for {', '.join(lacking)}, which the ingested tables lack"
        return Outcome(item.key, message=note if lacking else "")

    def retire(self, binding: Binding) -> Outcome:
        source_key, view_key = names.ends_in(binding.key)
        source, view = self._locator.present(source_key), self._locator.present(view_key)
        if not (source and view) or (source["id"], view["id"]) in self._written:
            return Outcome(binding.key)
        is_copy = names.kind_in(view_key) == names.TABLE and self._owner.owns_table(view)
        if is_copy and view.get("deleted"):
            # Its edges cannot be read while it is deleted, and would come back with it.
            view = self._api.restore(names.TABLE, view)
        details = self._upstream(view).get(source["id"])
        if details is None:
            return Outcome(binding.key)
        if not self._owner.marked(details):
            return Outcome.not_ours(binding.key)
        theirs, text = _theirs(details), unmarked_text(details)
        if theirs or text or "edge" not in claims_in(details):
            self._put(source, view, details | {"description": escaped(text)}, theirs)
        else:
            route = f"lineage/table/{source['id']}/table/{view['id']}"
            self._api.http.request("DELETE", route, accept=[404])
        return Outcome(binding.key)

    def owned(self, view: Body, tables: Mapping[str, Binding]) -> Iterator[Binding]:
        """`tables` are all of ours, by id."""
        target = tables[view["id"]]
        for source_id, details in self._upstream(view).items():
            if self._owner.marked(details) and (source := self._source(source_id, tables)):
                ends = (source.key, target.key)
                key, named = names.link_key(names.LINEAGE, *ends), source.mentions | target.mentions
                yield Binding(key, names.LINEAGE, target.asset, mentions=named, needs=ends)

    def _source(self, table_id: str, tables: Mapping[str, Binding]) -> Binding | None:
        """An edge outlives its source when the view was soft-deleted as the source was retired."""
        if table_id in tables:
            return tables[table_id]
        table = self._api.with_id(names.TABLE, table_id) or {}
        name = table.get("fullyQualifiedName")
        return Binding(f"{names.TABLE}:{name}", names.TABLE, name) if name else None

    def _upstream(self, view: Body) -> dict[str, Body]:
        """The details of each edge into it, by the id of the table it comes from."""
        query = {"upstreamDepth": 1, "downstreamDepth": 0}
        route = f"lineage/table/{view['id']}"
        absent = [404] if view.get("deleted") else []
        graph = self._api.http.json("GET", route, params=query, accept=absent) or {}
        return {
            edge["fromEntity"]: edge.get("lineageDetails") or {}
            for edge in graph.get("upstreamEdges") or ()
            if edge["toEntity"] == view["id"]
        }

    def _put(self, source: Body, view: Body, details: Body, entries: list[Body]) -> None:
        edge = {
            "fromEntity": reference(source, "table"),
            "toEntity": reference(view, "table"),
            "lineageDetails": details | {"columnsLineage": entries},
        }
        self._api.http.request("PUT", "lineage", json={"edge": edge})


def _pairs_between(
    source: Body, view: Body, columns: Sequence[Sequence[str]]
) -> tuple[Pairs, list[str]]:
    """With the names that are no column, which the server would drop without a word."""
    tables = [
        (table["fullyQualifiedName"], dict.fromkeys(each["name"] for each in table["columns"]))
        for table in (source, view)
    ]
    pairs: Pairs = {}
    lacking: dict[str, None] = {}
    for *ends, function in columns:
        found = []
        for name, (table, spellings) in zip(ends, tables, strict=True):
            if len(match := matches(name, spellings)) == 1:
                found.append(f"{table}.{names.fqn(match[0])}")
            else:
                lacking[name] = None
        if len(found) == 2:
            pairs[found[0], found[1]] = function
    return pairs, list(lacking)


def _entries(details: Body) -> list[Body]:
    return details.get("columnsLineage") or []


def _theirs(details: Body) -> list[Body]:
    """The live entries without the pairs that the mark lists as ours."""
    claimed = set(claims_in(details).get("column", ()))
    theirs = []
    for entry in _entries(details):
        sources = entry.get("fromColumns") or []
        kept = [each for each in sources if names.digest(each, entry["toColumn"]) not in claimed]
        if kept or not sources:
            theirs.append(entry | {"fromColumns": kept})
    return theirs


def _pairs_in(entries: Sequence[Body]) -> Pairs:
    return {
        (source, entry["toColumn"]): entry.get("function") or ""
        for entry in entries
        for source in entry.get("fromColumns") or ()
    }


def _as_entries(pairs: Pairs) -> Iterator[Body]:
    grouped: dict[tuple[str, str], list[str]] = {}
    for (source, target), function in pairs.items():
        grouped.setdefault((target, function), []).append(source)
    for (target, function), sources in grouped.items():
        entry = {"fromColumns": sources, "toColumn": target}
        yield entry | {"function": function} if function else entry
