"""What an extraction amounts to. It needs no settings and no store."""

from typing import Any

from provisa_dagster.connectors.found import Extraction, FoundTable
from provisa_dagster.connectors.protocol import Connector
from provisa_dagster.harvest.unread import spelt
from provisa_dagster.problems import Notice
from provisa_dagster.transport.failures import Refused

_CAUSES_SHOWN = 3


def extract(connector: Connector) -> Extraction:
    """Raises `Refused` for an empty one, which far more often means missing rights than no data."""
    found = connector.extract()
    if not found.tables:
        causes = [f"{spelt(part)}: {part.message}" for part in found.unreadable[:_CAUSES_SHOWN]]
        remedy = "; ".join(causes) or "check the address, the filters and the user's rights"
        raise Refused(f"no table was found, so nothing is saved; {remedy}")
    return found


def counts_of(extraction: Extraction) -> dict[str, int]:
    tables = extraction.tables
    return {
        "schemas": len({(table.relation.database, table.relation.schema) for table in tables}),
        "tables": len(tables),
        "columns": sum(len(table.columns) for table in tables),
        "documented_tables": sum(bool(table.comment) for table in tables),
        "documented_columns": sum(bool(c.comment) for table in tables for c in table.columns),
        "unreadable": len(extraction.unreadable),
    }


def notices_of(extraction: Extraction, subject: str) -> list[Notice]:
    unread = [Notice(spelt(part), f"not read: {part.message}") for part in extraction.unreadable]
    return unread + [Notice(subject, warning) for warning in extraction.warnings]


def as_document(extraction: Extraction) -> dict[str, Any]:
    """For pydantic's `to_json`, which writes the dataclasses in it."""
    return {
        "tables": list(map(_table, extraction.tables)),
        "lineage": extraction.lineage,
        "tests": extraction.tests,
        "unreadable": extraction.unreadable,
        "warnings": extraction.warnings,
    }


def _table(table: FoundTable) -> dict[str, Any]:
    relation = table.relation
    return {
        "database": relation.database,
        "schema": relation.schema,
        "name": relation.name,
        "kind": table.kind,
        "comment": table.comment,
        "columns": table.columns,
        "keys": table.keys,
        "view_sql": table.view_sql,
        "location": table.location,
        "origin": table.origin,
        "queries": table.queries,
    }
