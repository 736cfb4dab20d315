"""What changed between two extractions. Pure."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from provisa_dagster.connectors.found import Extraction, FoundColumn, FoundTable, Relation

_T = TypeVar("_T", FoundTable, FoundColumn)
Kind = Literal["added", "removed", "renamed", "retyped"]
KINDS: tuple[Kind, ...] = ("added", "removed", "renamed", "retyped")


@dataclass(frozen=True, slots=True)
class Change:
    """Of a table, or of one of its columns. Both go by their latest names."""

    kind: Kind
    table: Relation
    column: str | None = None
    before: str | None = None
    """The earlier name or type."""
    after: str | None = None
    guessed: bool = False
    """A rename inferred from likeness, since the source keeps no identity through one."""


@dataclass(frozen=True, slots=True)
class Pair(Generic[_T]):
    """One thing then and now. Either may be missing."""

    old: _T | None
    new: _T | None
    guessed: bool = False


def changes_between(old: Extraction, new: Extraction) -> list[Change]:
    """The columns of a table that came or went are not listed."""
    changes = [change for pair in table_pairs(old, new) for change in _of_table(pair)]
    return sorted(changes, key=lambda change: change.table)


def tally(changes: Sequence[Change]) -> dict[str, int]:
    counts = Counter(change.kind for change in changes)
    return {kind: counts[kind] for kind in KINDS}


def table_pairs(old: Extraction, new: Extraction) -> list[Pair[FoundTable]]:
    def likeness(table: FoundTable) -> Hashable:
        shape = tuple((column.name, column.type) for column in table.columns)
        where = table.relation.database, table.relation.schema
        return (where, table.kind, shape) if shape and not table.identity else None

    return _paired(old.tables, new.tables, lambda t: t.relation, lambda t: t.identity, likeness)


def column_pairs(old: FoundTable | None, new: FoundTable | None) -> list[Pair[FoundColumn]]:
    then, now = old.columns if old else (), new.columns if new else ()
    # A table that was made anew numbers its columns anew.
    lasting = old is not None and new is not None and old.identity == new.identity
    position = {id(column): n for columns in (then, now) for n, column in enumerate(columns)}

    def identity(column: FoundColumn) -> Hashable:
        return column.identity if lasting else None

    def likeness(column: FoundColumn) -> Hashable:
        return None if identity(column) else (position[id(column)], column.type)

    return _paired(then, now, lambda column: column.name, identity, likeness)


def column_changes(table: Relation, pair: Pair[FoundColumn]) -> Iterator[Change]:
    old, new = pair.old, pair.new
    if old and new:
        if old.name != new.name:
            yield Change("renamed", table, new.name, old.name, new.name, pair.guessed)
        if old.type != new.type:
            yield Change("retyped", table, new.name, old.type, new.type)
    elif new:
        yield Change("added", table, new.name, after=new.type)
    elif old:
        yield Change("removed", table, old.name, before=old.type)


def table_change(pair: Pair[FoundTable]) -> Change | None:
    old, new = pair.old, pair.new
    if old and new and old.relation != new.relation:
        names = str(old.relation), str(new.relation)
        return Change("renamed", new.relation, None, *names, pair.guessed)
    if new and not old:
        return Change("added", new.relation)
    return Change("removed", old.relation) if old and not new else None


def _of_table(pair: Pair[FoundTable]) -> Iterator[Change]:
    if change := table_change(pair):
        yield change
    if pair.old and pair.new and pair.old.columns != pair.new.columns:
        for columns in column_pairs(pair.old, pair.new):
            yield from column_changes(pair.new.relation, columns)


def _paired(old: Sequence[_T], new: Sequence[_T], *by: Callable[[_T], Hashable]) -> list[Pair[_T]]:
    """Each key pairs what those before it left over. The last is a guess."""
    partners: dict[int, Pair[_T]] = {}
    left, right = list(old), list(new)
    for key in by:
        theirs = _sole(left, key)
        for value, each in _sole(right, key).items():
            if value in theirs:
                partners[id(each)] = Pair(theirs[value], each, key is by[-1])
        taken = {id(pair.old) for pair in partners.values()}
        left = [each for each in left if id(each) not in taken]
        right = [each for each in right if id(each) not in partners]
    pairs = [partners.get(id(each)) or Pair(None, each) for each in new]
    return pairs + [Pair(each, None) for each in left]


def _sole(things: list[_T], key: Callable[[_T], Hashable]) -> dict[Hashable, _T]:
    keys = list(map(key, things))
    uses = Counter(keys)
    return {k: each for k, each in zip(keys, things, strict=True) if k and uses[k] == 1}
