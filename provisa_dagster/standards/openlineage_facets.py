"""The facets that describe one table: the standard's where it has one, `provisa_*` otherwise.

A consumer keeps a facet until another of that name replaces it, so every facet is always made,
even when it is empty. No value is null, since consumers drop those.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from provisa_dagster.names.lengths import cut
from provisa_dagster.snapshot.types import (
    Column,
    Edge,
    Person,
    Snapshot,
    Table,
    Tag,
)
from provisa_dagster.standards.facts import (
    domain_facts,
    part_facts,
    product_facts,
    relationship_facts,
    signal_facts,
    stated,
)

Json = dict[str, Any]

PRODUCER = "urn:provisa-dagster"
ENTRY_SOURCE = "provisa"
"""The `source` of our entries in the lists that producers share: tags and owners."""
MARK = "provisa_mark"

_STANDARD = {
    "columnLineage": ("1-2-0", "ColumnLineageDatasetFacet"),
    "dataQualityAssertions": ("1-1-0", "DataQualityAssertionsDatasetFacet"),
    "dataSource": ("1-0-1", "DatasourceDatasetFacet"),
    "datasetType": ("1-0-1", "DatasetTypeDatasetFacet"),
    "documentation": ("1-1-0", "DocumentationDatasetFacet"),
    "jobType": ("2-0-4", "JobTypeJobFacet"),
    "lifecycleStateChange": ("1-0-1", "LifecycleStateChangeDatasetFacet"),
    "ownership": ("1-0-1", "OwnershipDatasetFacet"),
    "schema": ("1-2-0", "SchemaDatasetFacet"),
    "tags": ("1-0-0", "TagsDatasetFacet"),
}
_SCHEMA_URLS = {
    key: f"https://openlineage.io/spec/facets/{version}/{name}.json#/$defs/{name}"
    for key, (version, name) in _STANDARD.items()
}
_AGGREGATES = frozenset({"AVG", "COUNT", "MAX", "MIN", "SUM", "ARRAY_AGG", "STRING_AGG"})
_LONGEST_DEPRECATED_TEXT = 255


@dataclass(frozen=True, slots=True)
class Naming:
    """Where datasets live, and how the consumer needs a table's or a column's name spelt."""

    namespace: str
    spell: Callable[[str], str] = str

    def dataset(self, table: str) -> Json:
        return {"namespace": self.namespace, "name": self.spell(table)}

    def source(self, source_id: str) -> str:
        # Sources are shared by all namespaces, and a bare `postgres` would overwrite theirs.
        return f"provisa:{self.namespace}:{self.spell(source_id)}"


def facets(**bodies: Json) -> Json:
    """Each body under its key, signed with its producer and its schema."""
    return {
        key: {
            "_producer": PRODUCER,
            "_schemaURL": _SCHEMA_URLS.get(key) or f"{PRODUCER}:facets:1-0-0:{key}",
            **body,
        }
        for key, body in bodies.items()
    }


def is_ours(facet: object) -> bool:
    return isinstance(facet, dict) and facet.get("_producer") == PRODUCER


def mark(org: str, table: str) -> Json:
    return facets(provisa_mark={"org": org, "table": table})


def table_facets(snapshot: Snapshot, table: Table, naming: Naming) -> Json:
    source = snapshot.source_named[table.source]
    relationships = snapshot.relationships_by_source.get(table.name, ())
    signals = snapshot.signals_by_table.get(table.name, ())
    return mark(snapshot.org, table.name) | facets(
        lifecycleStateChange={"lifecycleStateChange": "CREATE"},
        dataSource={"name": naming.source(source.id), "uri": source.uri},
        datasetType=_dataset_type(table),
        documentation={"description": table.description or ""},
        schema={"fields": [_field(column, naming) for column in table.columns]},
        ownership={"owners": _owners(snapshot, table)},
        tags={"tags": _tag_entries(table, naming)},
        columnLineage=_column_lineage(snapshot.edges_by_view.get(table.name, ()), naming),
        provisa_table=_table(snapshot, table),
        provisa_domain=domain_facts(snapshot, table),
        provisa_product=product_facts(snapshot, table),
        provisa_relationships={
            "relationships": [relationship_facts(each) for each in relationships]
        },
        provisa_governance={"signals": [signal_facts(each) for each in signals]},
    )


def emptied_facets() -> Json:
    """Replaces all that `table_facets` says about a table, but for its mark and its source."""
    return facets(
        documentation={"description": ""},
        schema={"fields": []},
        ownership={"owners": []},
        tags={"tags": []},
        columnLineage={"fields": {}},
        provisa_table={},
        provisa_domain={},
        provisa_product={},
        provisa_relationships={"relationships": []},
        provisa_governance={"signals": []},
    )


def _dataset_type(table: Table) -> Json:
    if table.kind == "materialized_view":
        return {"datasetType": "VIEW", "subType": "MATERIALIZED"}
    return {"datasetType": table.kind.upper()}


def _field(column: Column, naming: Naming) -> Json:
    return stated(
        name=naming.spell(column.name),
        type=column.data_type or "unknown",  # Marquez repeats a column that has no type
        description=column.description,
        fields=[part_facts(part) for part in column.parts],
    )


def _owners(snapshot: Snapshot, table: Table) -> list[Json]:
    domain = snapshot.domain_named[table.domain]
    held = [("STEWARD", domain.steward, domain.stewards)]
    if product := snapshot.product_named.get(table.product or ""):
        held.append(("PRODUCT_OWNER", product.owner_role, product.owners))
    held.append(("OWNER", None, table.owners))
    return [
        {"name": name, "type": duty, "source": ENTRY_SOURCE}
        for duty, role, people in held
        for name in _holders(role, people)
    ]


def _holders(role: str | None, people: tuple[Person, ...]) -> list[str]:
    """A steward is named by a role, a member's id or an address."""
    users = [f"user:{person.handle}" for person in people]
    if not role or any(role in (person.id, person.email) for person in people):
        return users
    return [f"user:{role}" if "@" in role else f"role:{role}", *users]


def _tag_entries(table: Table, naming: Naming) -> list[Json]:
    return [_tag(tag) for tag in table.tags] + [
        _tag(tag) | {"field": naming.spell(column.name)}
        for column in table.columns
        for tag in column.tags
    ]


def _tag(tag: Tag) -> Json:
    entry = {"key": tag.id, "value": tag.parameter or "true", "source": ENTRY_SOURCE}
    return entry | stated(reason=tag.reason, expiresOn=tag.expires_on)


def _column_lineage(edges: Iterable[Edge], naming: Naming) -> Json:
    into: dict[str, list[Edge]] = {}
    for edge in edges:
        into.setdefault(naming.spell(edge.target.column), []).append(edge)
    return {"fields": {column: _derivation(each, naming) for column, each in into.items()}}


def _derivation(edges: list[Edge], naming: Naming) -> Json:
    functions = list(dict.fromkeys(name for edge in edges for name in edge.transforms))
    return {
        "inputFields": [
            naming.dataset(edge.source.table)
            | {
                "field": naming.spell(edge.source.column),
                "transformations": [
                    stated(
                        type="DIRECT",
                        subtype=_subtype(edge.transforms),
                        description=", ".join(edge.transforms),
                    )
                ],
            }
            for edge in edges
        ],
        # Deprecated, but the only form that Marquez's column graph reads.
        "transformationType": _subtype(functions),
        "transformationDescription": cut(", ".join(functions), _LONGEST_DEPRECATED_TEXT),
    }


def _subtype(functions: Iterable[str]) -> str:
    names = {name.upper() for name in functions}
    if not names:
        return "IDENTITY"
    return "AGGREGATION" if names & _AGGREGATES else "TRANSFORMATION"


def _table(snapshot: Snapshot, table: Table) -> Json:
    source = snapshot.source_named[table.source]
    return stated(
        uri=table.uri,
        alias=table.alias,
        described=bool(table.description),
        freshnessSeconds=table.freshness_seconds,
        source=stated(
            id=source.id,
            type=source.type,
            description=source.description,
            tags=[tag.label for tag in source.tags],
        ),
        columns=[
            stated(
                name=column.name,
                alias=column.alias,
                described=bool(column.description),
                primaryKey=column.primary_key or None,
            )
            for column in table.columns
        ],
    )
