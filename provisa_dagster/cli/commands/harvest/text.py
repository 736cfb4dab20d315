"""The harvest commands' results in words."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from provisa_dagster.cli.output import plural, say

if TYPE_CHECKING:
    from provisa_dagster.harvest.drift import Change

_SIGNS = {"added": "+", "removed": "-", "renamed": ">", "retyped": "~"}


def sizes(counts: Mapping[str, int]) -> str:
    tables, columns, schemas = (plural(counts[f"{n}s"], n) for n in ("table", "column", "schema"))
    return f"{tables} with {columns} in {schemas}"


def say_changes(changes: Sequence["Change"]) -> None:
    for change in changes:
        name = ".".join(filter(None, (str(change.table), change.column)))
        say(f"{_SIGNS[change.kind]} {name}: {_what(change)}")
    kinds = [change.kind for change in changes]
    totals = [f"{kinds.count(kind):,} {kind}" for kind in _SIGNS if kind in kinds]
    say(f"{', '.join(totals) or 'No change'}.")


def say_names(sign: str, names: Sequence[str], what: str) -> None:
    for name in names:
        say(f"{sign} {name}: {what}")


def say_written(places: Sequence[str], dry_run: bool) -> None:
    done = "Would change" if dry_run else "Changed"
    say(f"{done} {', '.join(places)}." if places else "The model is unchanged.")


def _what(change: "Change") -> str:
    match change.kind:
        case "renamed":
            return f"{'probably ' * change.guessed}renamed from {change.before}"
        case "retyped":
            return f"retyped from {change.before} to {change.after}"
    type_ = change.before or change.after
    return f"{change.kind} ({type_})" if type_ else change.kind
