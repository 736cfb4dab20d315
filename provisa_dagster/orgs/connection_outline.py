"""The little that Dagster's definitions need to know of a connection, as plain JSON."""

from typing import Literal, TypedDict

from provisa_dagster.orgs.check_settings import check_id
from provisa_dagster.orgs.connection import Connection
from provisa_dagster.orgs.connection_settings import Task

FAMILIES: dict[Literal["keys", "tests", "anomalies", "freshness"], Task] = {
    "keys": "test",
    "tests": "test",
    "anomalies": "profile",
    "freshness": "freshness",
}
"""Each family of checks, in the order that they run, with the task that runs it."""
MOST_NAMED_CHECKS = 200


class ScheduleOutline(TypedDict):
    cron: str
    timezone: str
    tasks: list[Task]


class NamedCheck(TypedDict):
    id: str
    label: str
    task: Task


class ConnectionOutline(TypedDict):
    kind: str
    schedules: list[ScheduleOutline]
    families: dict[str, Task]
    checks: list[NamedCheck]
    """The tests and freshness rules of its settings, unless there are too many."""


def connection_outline(connection: Connection) -> ConnectionOutline:
    settings, checks = connection.settings, connection.settings.checks
    tasks: dict[str, Task] = {each.label: "test" for each in checks.tests}
    tasks |= {each.label: "freshness" for each in checks.freshness}
    families: dict[str, Task] = {"tests": "test"} if settings.kind == "dbt" else {}
    if connection.runs_queries:
        families = dict(FAMILIES.items())
    return {
        "kind": settings.kind,
        "schedules": [
            {"cron": each.cron, "timezone": each.timezone, "tasks": list(each.tasks)}
            for each in settings.schedules
        ],
        "families": families,
        "checks": [
            {"id": check_id(connection.id, label), "label": label, "task": task}
            for label, task in tasks.items()
            if len(tasks) <= MOST_NAMED_CHECKS
        ],
    }
