"""How much of a source is documented, and how much is tested. Pure."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from provisa_dagster.connectors.found import Extraction, Relation


@dataclass(slots=True)
class SchemaCoverage:
    """Documented means commented in the source."""

    name: str
    tables: int = 0
    documented_tables: int = 0
    tested_tables: int = 0
    columns: int = 0
    documented_columns: int = 0
    tested_columns: int = 0


def by_schema(
    extraction: Extraction, tested: Mapping[Relation, Collection[str]]
) -> list[SchemaCoverage]:
    schemas: dict[str, SchemaCoverage] = {}
    for table in extraction.tables:
        name = ".".join(filter(None, (table.relation.database, table.relation.schema)))
        schema = schemas.setdefault(name, SchemaCoverage(name))
        schema.tables += 1
        schema.documented_tables += bool(table.comment)
        schema.tested_tables += table.relation in tested
        schema.columns += len(table.columns)
        schema.documented_columns += sum(bool(column.comment) for column in table.columns)
        schema.tested_columns += len(tested.get(table.relation, ()))
    return list(schemas.values())
