"""Trace a view's output columns back to the columns of the tables it reads."""

import sys
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import MappingProxyType

from provisa_dagster.lineage.limits import MAX_NESTING, TOO_DEEP, Untraceable
from provisa_dagster.lineage.parsing import parse
from provisa_dagster.lineage.queries import query_row
from provisa_dagster.lineage.scope import Scope, Walk
from provisa_dagster.lineage.types import FindTable, Origin, Relation, Trace
from provisa_dagster.lineage.values import COPY, ROW, Row, Value, matching

__all__ = ["Origin", "Relation", "Trace", "match_column", "trace"]

_MAX_LISTED = 20
_FRAMES_PER_LEVEL = 35
_recursion_limit_lock = threading.RLock()


def trace(
    sql: str, find_table: FindTable, metrics: Mapping[str, str] = MappingProxyType({})
) -> Trace:
    """Never raises and never guesses: what is not fully resolved is explained in `problems`.

    `find_table` gets the one to three folded parts of a name, and returns the tables it could
    mean. `metrics` has the expression of each metric that the view may call as `metric('name')`.
    """
    walk = Walk(find_table, metrics, query_row)
    try:
        with _room_to_nest():
            return _summarise(walk, query_row(walk, parse(sql, walk.budget), Scope()))
    except Untraceable as refusal:
        problem = str(refusal)
    except RecursionError:
        problem = TOO_DEEP
    except Exception as error:  # sqlglot fails in many ways on bad SQL, and its messages quote it
        problem = (
            f"The SQL could not be analysed ({type(error).__name__}). "
            "Check that it is valid PostgreSQL."
        )
    return Trace({}, frozenset(walk.tables), frozenset(walk.influences), (problem,))


def match_column(name: str, declared: Sequence[str]) -> str | None:
    """The declared spelling of `name`: an exact match, else the only one that differs by case."""
    found = {declared[n] for n in matching(name, declared)}
    return found.pop() if len(found) == 1 else None


@contextmanager
def _room_to_nest() -> Iterator[None]:
    """Python's default stack holds only about 40 levels of SQL, fewer from a deep caller."""
    with _recursion_limit_lock:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + MAX_NESTING * _FRAMES_PER_LEVEL)
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)


def _summarise(walk: Walk, row: Row) -> Trace:
    uses = Counter(name for name, _ in row)
    outputs: dict[str, tuple[Origin, ...]] = {}
    left_out: dict[str, list[str]] = {}
    for name, value in row:
        if name is None:
            if not value.problem:
                walk.unresolved("The columns behind a * are unknown. List them.")
        elif uses[name] > 1:
            walk.unresolved(f"{uses[name]} outputs are named {name!r}. Give each its own alias.")
        elif value.problem:
            left_out.setdefault(value.problem, []).append(repr(name))
        else:
            outputs[name] = _origins(walk, value)
    flowing = {(origin.table, origin.column) for found in outputs.values() for origin in found}
    problems = [
        f"{problem} No lineage for {', '.join(_first_few(left_out[problem]))}."
        if problem in left_out
        else problem
        for problem in walk.problems
    ]
    return Trace(
        outputs,
        frozenset(walk.tables),
        frozenset(walk.influences - flowing),
        tuple(_first_few(problems)),
    )


def _origins(walk: Walk, value: Value) -> tuple[Origin, ...]:
    packed = COPY if value.fields is None else ROW
    walk.budget.spend(sum(4 + len(transforms) for transforms in value.origins.values()))
    return tuple(
        Origin(table, column, tuple(sorted(transforms | packed)))
        for (table, column), transforms in sorted(value.origins.items())
    )


def _first_few(items: list[str]) -> list[str]:
    more = len(items) - _MAX_LISTED
    return [*items[:_MAX_LISTED], f"and {more} more"] if more > 0 else items
