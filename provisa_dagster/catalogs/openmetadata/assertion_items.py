"""Each assertion as a test case, and the test definitions that carry their dimensions."""

from collections.abc import Iterator

from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.entity_item import entity_item
from provisa_dagster.catalogs.openmetadata.names import Naming
from provisa_dagster.catalogs.protocol import Item, Skipped
from provisa_dagster.catalogs.results import ASSERTION, mentioned_by
from provisa_dagster.snapshot.types import Assertion, Snapshot

_DIMENSIONS = ("Completeness", "Accuracy", "Consistency", "Validity", "Uniqueness", "Integrity")
UNLINKABLE = "OpenMetadata cannot put a test on a table or column with `<` or `|` in its name"


def assertion_items(snapshot: Snapshot, naming: Naming) -> Iterator[Item | Skipped]:
    definitions: dict[str, Item] = {}
    for assertion in snapshot.assertions:
        table_key = naming.table_key(snapshot.table_named[assertion.table])
        if not is_linkable(table_key, assertion.column):
            yield Skipped(assertion.table, f"check {assertion.check_id} is left out: {UNLINKABLE}")
            continue
        definition = _definition(assertion, naming)
        if definitions.setdefault(definition.key, definition) is definition:
            yield definition
        facts = {"Kind": assertion.kind, "Dimension": assertion.dimension}
        body = {
            "displayName": assertion.name,
            "text": "\n\n".join(f"**{name}:** {value}" for name, value in facts.items() if value),
            "definition": names.fqn_in(definition.key),
        }
        yield Item(
            case_key(table_key, assertion.column, assertion.check_id),
            ASSERTION,
            body,
            assertion.table,
            mentioned_by(assertion),
            needs=(definition.key,),
            after=(table_key,),
            locks=(table_key,),  # a table's first case makes its test suite
        )


def case_key(table_key: str, column: str | None, check_id: str) -> str:
    return names.link_key(ASSERTION, table_key, column or "", check_id)


def is_linkable(table_key: str, column: str | None) -> bool:
    return {"<", "|"}.isdisjoint(table_key + (column or ""))


def _definition(assertion: Assertion, naming: Naming) -> Item:
    subject = "column" if assertion.column else "table"
    stated = (assertion.dimension or "").capitalize()
    dimension = stated if stated in _DIMENSIONS else None
    return entity_item(
        names.TEST_DEFINITION,
        [naming.own(f"{subject}_{(dimension or 'check').lower()}")],
        text=f"A check of a {subject} that runs outside OpenMetadata.",
        create={
            "entityType": subject.upper(),
            "testPlatforms": ["Other"],
            "dataQualityDimension": dimension or "NoDimension",
        },
    )
