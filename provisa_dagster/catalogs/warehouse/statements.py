"""How an item's body carries its SQL, so that `plan` can print it with no connection. Pure.

A body holds a list of named steps. For a new item `plan` prints every step's `run`, and for a
retired one every `undo`, last step first. For a changed item it undoes the steps whose name is gone
and runs those that are new or differ. So put into a step's name whatever cannot be changed in
place, such as a key's columns. A client decides by the live asset which statements it sends.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from provisa_dagster.catalogs.protocol import Body

SQL = "sql"
"""The key in a body."""


@dataclass(frozen=True, slots=True)
class SqlStep:
    """Each statement is whole, with no semicolon at its end."""

    name: str
    run: Sequence[str]
    undo: Sequence[str] = ()
    rerun: Sequence[str] | None = None
    """What takes the place of `run` when the step was run before: ALTER in place of CREATE."""


def carrying(steps: Iterable[SqlStep]) -> Body:
    """Merge this into a body: `{**facts, **carrying(steps)}`."""
    return {SQL: [_written(step) for step in steps]}


def steps_of(body: Body | None) -> dict[str, SqlStep]:
    """By name, in order."""
    return {step["name"]: SqlStep(**step) for step in (body or {}).get(SQL, ())}


def between(before: Body | None, after: Body | None) -> list[str]:
    """The statements that lead from one body to the next. None is an item that is not there."""
    then, now = steps_of(before), steps_of(after)
    sql = [each for step in reversed(then.values()) if step.name not in now for each in step.undo]
    for step in now.values():
        if step.name not in then:
            sql += step.run
        elif step != then[step.name]:
            sql += step.run if step.rerun is None else step.rerun
    return sql


def _written(step: SqlStep) -> Body:
    written = {"name": step.name, "run": list(step.run), "undo": list(step.undo)}
    return written if step.rerun is None else {**written, "rerun": list(step.rerun)}
