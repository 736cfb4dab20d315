"""Runs one check, and says how it came out."""

import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from sqlglot import ErrorLevel, exp
from sqlglot.errors import UnsupportedError

from provisa_dagster.connectors.protocol import Session
from provisa_dagster.harvest.checks.plan import Check
from provisa_dagster.harvest.checks.queries import query_of
from provisa_dagster.harvest.checks.tables import Tables, Unfit
from provisa_dagster.orgs.check_settings import FreshnessRule
from provisa_dagster.store.checks.results import CheckResult
from provisa_dagster.transport.failures import Refused

_FAILURES = {
    "unique": "repeated values",
    "not_null": "rows with a null",
    "accepted_values": "rows with another value",
    "relationships": "rows without a match",
    "custom_sql": "rows returned",
}


@dataclass(frozen=True, slots=True)
class Source:
    session: Session
    dialect: str
    tables: Tables

    def row(self, query: exp.Query) -> tuple[Any, ...]:
        try:
            sql = query.sql(self.dialect, comments=False, unsupported_level=ErrorLevel.RAISE)
        except UnsupportedError:
            raise Unfit("part of the SQL is not PostgreSQL's; write it another way") from None
        return self.session.rows(sql)[0]


def run_check(check: Check, source: Source) -> CheckResult:
    """A source that is lost or a run that must stop raises. Any other fault is this check's."""
    passed = CheckResult(
        check.id,
        check.family,
        check.table_name,
        [each.name for each in check.columns],
        check.name,
        check.kind,
        "pass",
        datetime.now(UTC),
        refers_to=source.tables.name(check.parent) if check.parent else None,
    )
    try:
        (answer,) = source.row(query_of(check, source.tables, source.session))
    except (Unfit, Refused) as error:
        return replace(passed, status="error", message=str(error))
    if isinstance(check.rule, FreshnessRule):
        why = _why_stale(check.rule, answer, passed.at)
        return replace(passed, status=check.rule.severity, message=why) if why else passed
    if not answer:
        return replace(passed, failures=0)
    severity = check.rule.severity if check.rule else "fail"
    message = f"{_FAILURES[check.kind]}: {answer:,}"
    return replace(passed, status=severity, failures=answer, message=message)


def _why_stale(rule: FreshnessRule, newest: Any, now: datetime) -> str | None:
    """The newest value is a maximum, and its age would give it away, so neither is kept."""
    if newest is None:
        return "the column has no value"
    if newest == math.inf:
        return "the newest value is `infinity`, which says nothing of its age"
    is_stale = now.timestamp() - float(newest) > rule.seconds
    return f"the newest value is older than {rule.within}" if is_stale else None
