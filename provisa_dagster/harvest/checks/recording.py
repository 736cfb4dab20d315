"""What follows a run of checks: its results are stored, offered to catalogs, and alerted."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from pydantic import ValidationError

from provisa_dagster.connectors.found import Extraction
from provisa_dagster.harvest.naming import model_name
from provisa_dagster.health.webhook import Alert, send_alert
from provisa_dagster.model.types import Model
from provisa_dagster.orgs.check_settings import check_id
from provisa_dagster.orgs.connection import Connection
from provisa_dagster.orgs.effective import Effective
from provisa_dagster.quality.intake import store_results
from provisa_dagster.quality.reported import ReportedResult
from provisa_dagster.snapshot.locating import locate
from provisa_dagster.store.checks.profiles import Profiles
from provisa_dagster.store.checks.results import CheckResult, CheckResults, Family
from provisa_dagster.store.quality.results import forget_checks
from provisa_dagster.store.store import Store

_DIMENSIONS = {
    "unique": "uniqueness",
    "not_null": "completeness",
    "accepted_values": "validity",
    "relationships": "consistency",
    "freshness": "timeliness",
}
_FAILED = {"freshness": "table.stale", "anomalies": "profile.anomaly"}
_SAID = {
    "check.failed": "failed",
    "table.stale": "found it stale",
    "profile.anomaly": "found an anomaly",
    "check.error": "could not be run",
    "check.recovered": "passes again",
}
_MOST_LISTED = 50
_LONGEST_NAME = 500
_FORGET_AT_ONCE = 5000


def record(
    store: Store,
    effective: Effective,
    connection: str,
    family: Family,
    fresh: Sequence[CheckResult],
    standing: Sequence[str] = (),
) -> None:
    """A stored check that is neither among `fresh` nor `standing` is gone."""
    stored = CheckResults(store, effective.org, connection)
    before = {each.id: each for each in stored.latest(family)}
    results = [replace(each, told=before.get(each.id, each).told) for each in fresh]
    kept = [before[id_] for id_ in standing if id_ in before]
    _forget(store, effective.org, [*before.keys() - {each.id for each in (*results, *kept)}])
    store_results(store, effective, _reported(effective.model, results))
    stored.replace(family, [*results, *kept])
    if heard := _alert(store, effective, connection, results):
        results = [replace(e, told=e.status) if e.id in heard else e for e in results]
        stored.replace(family, [*results, *kept])


def record_found(
    store: Store, effective: Effective, connection: Connection, extraction: Extraction
) -> list[CheckResult]:
    """The results that another tool, such as dbt, left in an extraction."""
    tests = {check_id(connection.id, each.id): each for each in extraction.tests}
    results = [
        CheckResult(
            id_,
            "tests",
            model_name(connection.source, test.relation),
            [test.column] if test.column else [],
            test.name,
            test.kind,
            test.status,
            test.at,
            test.failures,
            f"failures: {test.failures:,}" if test.failures else "",
        )
        for id_, test in tests.items()
        if test.status and test.at
    ]
    not_run = [id_ for id_, test in tests.items() if not (test.status and test.at)]
    record(store, effective, connection.id, "tests", results, not_run)
    return results


def forget(store: Store, org: str, connection: str) -> None:
    """All that was checked of a connection. The next publish retires its checks from catalogs."""
    stored = CheckResults(store, org, connection)
    _forget(store, org, [each.id for each in stored.latest()])
    stored.forget()
    Profiles(store, org, connection).forget()


def _forget(store: Store, org: str, ids: list[str]) -> None:
    for start in range(0, len(ids), _FORGET_AT_ONCE):
        forget_checks(store, org, ids[start : start + _FORGET_AT_ONCE])


def _reported(model: Model, results: Sequence[CheckResult]) -> Iterator[ReportedResult]:
    for each in results:
        if each.status == "error" or not _is_modelled(model, each):
            continue
        # Custom SQL may have counted what is in any table. Anomalies are of any column.
        is_own = each.kind not in ("custom_sql", "anomalies")
        with suppress(ValidationError):  # such as a time in the future, from another tool's clock
            yield ReportedResult(
                check_id=each.id,
                table=each.table,
                column=each.columns[0] if len(each.columns) == 1 else None,
                name="".join(filter(str.isprintable, each.name))[:_LONGEST_NAME],
                kind=each.kind,
                dimension=_DIMENSIONS.get(each.kind),
                status=each.status,
                at=each.at,
                metric_value=each.failures if is_own else None,
            )


def _is_modelled(model: Model, result: CheckResult) -> bool:
    """A name that the model lacks is one that scoping would not know to withhold."""
    tables = filter(None, (result.table, result.refers_to))
    return all(name in model.tables for name in tables) and not any(
        isinstance(locate(model, result.table, column), str) for column in result.columns
    )


def _alert(
    store: Store, effective: Effective, connection: str, results: Sequence[CheckResult]
) -> set[str]:
    """One call for each event, however many checks share it. Returns those that were heard."""
    news: dict[str, list[CheckResult]] = {}
    for each in results:
        if event := _event(each):
            news.setdefault(event, []).append(each)
    heard: set[str] = set()
    for event, group in news.items():
        more = f"; {len(group) - 1:,} more like it" if len(group) > 1 else ""
        first = group[0]
        why = f" ({said})" if (said := _listed(first)["message"]) else ""
        text = f"{connection}: {first.table}: {first.name} {_SAID[event]}{why}{more}"
        listed = [_listed(each) for each in group[:_MOST_LISTED]]
        detail = {"connection": connection, "count": len(group), "checks": listed}
        if send_alert(store, effective, Alert(event, text, detail)):
            heard.update(each.id for each in group)
    return heard


def _event(result: CheckResult) -> str | None:
    # An anomaly is a change since the last profile: each is news, and none recovers.
    if result.family == "anomalies" and result.status in ("warn", "fail"):
        return _FAILED["anomalies"]
    if result.status == result.told:
        return None
    if result.status == "pass":
        return (
            None if result.family == "anomalies" and result.told != "error" else "check.recovered"
        )
    return "check.error" if result.status == "error" else _FAILED.get(result.family, "check.failed")


def _listed(result: CheckResult) -> dict[str, str]:
    return {
        "check_id": result.id,
        "table": result.table,
        "name": result.name,
        "status": result.status,
        # A database's complaint can quote the test's SQL.
        "message": "" if result.status == "error" else result.message,
    }
