"""The last step of every source: its document becomes a model."""

from collections.abc import Iterable, Iterator

from provisa_dagster.model.build import build_model
from provisa_dagster.model.document import Document
from provisa_dagster.model.types import Model, Table
from provisa_dagster.problems import Problem
from provisa_dagster.snapshot.term_names import column_term, table_term


def validated(document: Document, org: str | None = None, found: Iterable[Problem] = ()) -> Model:
    """Raises `BadInput` with every problem, beside those that the source has `found` already."""
    return build_model(document, _derived_terms, org, found)


def _derived_terms(table: Table) -> Iterator[str]:
    yield table_term(table.business_name)
    for column in table.columns:
        if not column.parameter:
            yield column_term(column.alias or column.name, table.business_name)
