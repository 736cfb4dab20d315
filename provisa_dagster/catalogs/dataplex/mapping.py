"""All that Dataplex should hold of a snapshot, and all that it cannot. Pure."""

from collections.abc import Iterator

from provisa_dagster.catalogs.dataplex.glossary_items import glossary_items
from provisa_dagster.catalogs.dataplex.marks import Marks
from provisa_dagster.catalogs.dataplex.objects import Objects
from provisa_dagster.catalogs.dataplex.product_items import product_items
from provisa_dagster.catalogs.protocol import Body, Item, Skipped
from provisa_dagster.snapshot.types import Snapshot


def items(
    snapshot: Snapshot, catalog_id: str, objects: Objects, marks: Marks
) -> Iterator[Item | Skipped]:
    stored: dict[str, Body] = {}
    for table in snapshot.tables:
        found = objects.of(table)
        if isinstance(found, Skipped):
            yield found
        else:
            stored[table.name] = found
    for product in snapshot.products:
        yield from product_items(product, snapshot, stored, marks)
    yield from glossary_items(snapshot.terms, stored, marks)
    if unheld := ", ".join(_unheld(snapshot)):
        yield Skipped(catalog_id, f"Dataplex's data products have no place for the {unheld}")


def _unheld(snapshot: Snapshot) -> list[str]:
    present = {
        "tables' descriptions and columns": snapshot.tables,
        "domains": snapshot.domains,
        "tags": snapshot.tags,
        "governance signals": snapshot.signals,
        "relationships": snapshot.relationships,
        "lineage": snapshot.lineage,
        "quality checks": snapshot.checks,
    }
    return [what for what, things in present.items() if things]
