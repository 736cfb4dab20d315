"""Which tables and columns some test or freshness rule looks at. Pure."""

from dataclasses import dataclass

from provisa_dagster.connectors.found import Extraction, Relation
from provisa_dagster.harvest.checks.keys import Key
from provisa_dagster.harvest.checks.plan import Plan
from provisa_dagster.orgs.connection import Connection


@dataclass(frozen=True, slots=True)
class Coverage:
    tested: dict[Relation, set[str]]
    """Each tested table, with its tested columns. Profiling does not count."""
    keys: list[Key]


def coverage_of(connection: Connection, extraction: Extraction) -> Coverage:
    tested: dict[Relation, set[str]] = {}
    for test in extraction.tests:
        tested.setdefault(test.relation, set()).update(filter(None, [test.column]))
    if not connection.runs_queries:
        return Coverage(tested, [])
    plan = Plan(connection, extraction)
    for check in plan.checks:
        if check.table and not check.unfit:
            tested.setdefault(check.table.relation, set()).update(c.name for c in check.columns)
    return Coverage(tested, plan.keys)
