"""What stewards accepted from catalogs, laid over a model. It describes, and never governs."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from provisa_dagster.model.document import digest
from provisa_dagster.model.sections.tags import TECHNICAL
from provisa_dagster.model.types import Assignment, Column, Model, Table, Tag

Field = Literal["description", "owner", "tag", "term"]
_Holder = TypeVar("_Holder", Table, Column)
_DERIVED = ("fact", "dimension", "data_quality")
_ID_LENGTH = 12


@dataclass(frozen=True, slots=True)
class Value:
    """One thing said of a table or a column, spelt as the model would spell it."""

    table: str
    column: str | None
    field: Field
    text: str

    @property
    def id(self) -> str:
        """It covers the text, so whoever names it has seen exactly what they get."""
        said = json.dumps([self.table, self.column, self.field, self.text])
        return digest([said.encode()])[:_ID_LENGTH]

    @property
    def asset(self) -> str:
        return self.table if self.column is None else f"{self.table}.{self.column}"

    @property
    def object_type(self) -> str:
        return "table" if self.column is None else "column"


def holder_of(model: Model, value: Value) -> Table | Column | None:
    table = model.tables.get(value.table)
    if table is None or value.column is None:
        return table
    return next((column for column in table.columns if column.name == value.column), None)


class Limits:
    """What a model refuses to have laid over it. Its rules may be newer than the value."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._ruled = {rule.target.casefold() for rule in model.row_rules if rule.scope == "tag"}

    def why_not(self, value: Value) -> str | None:
        if holder_of(self._model, value) is None:
            return f"the model no longer has this {value.object_type}"
        if value.field == "owner" and value.column is not None:
            return "only a table has owners"
        if value.field == "tag":
            return self.why_it_governs(value.text) or self._misuse(value)
        return None

    def why_it_governs(self, tag: str) -> str | None:
        """In any case and under any classification, so that no spelling passes for the tag."""
        bare = tag.casefold().partition(":")[0]
        for name in (bare, bare.rpartition(".")[2]):
            if name == TECHNICAL:
                return f"the tag '{name}' withholds a column, and governance is never read back"
            if name in self._ruled:
                return f"a row rule uses the tag '{name}', and governance is never read back"
        return None

    def _misuse(self, value: Value) -> str | None:
        tag_id, _, parameter = value.text.partition(":")
        tag = self._model.tags.get(tag_id) or Tag(tag_id)
        if tag_id in _DERIVED:
            return f"the tag '{tag_id}' follows from a table's own keys"
        if tag.applies_to and value.object_type not in tag.applies_to:
            return f"the tag '{tag_id}' applies only to: {', '.join(tag.applies_to)}"
        if tag.needs_parameter != bool(parameter):
            return f"the tag '{tag_id}' takes {'a' if tag.needs_parameter else 'no'} parameter"
        return None


def with_accepted(model: Model, values: Iterable[Value]) -> Model:
    limits = Limits(model)
    taken = [value for value in values if limits.why_not(value) is None]
    if not taken:
        return model
    tables = dict(model.tables)
    for value in taken:
        if value.field != "tag":
            tables[value.table] = _table_with(tables[value.table], value)
    assigned = list(new_assignments(model, taken))
    tags = {each.tag: Tag(each.tag) for each in assigned if each.tag not in model.tags}
    return replace(
        model,
        tables=tables,
        tags={**model.tags, **tags},
        assignments=(*model.assignments, *assigned),
    )


def new_assignments(model: Model, values: Iterable[Value]) -> Iterator[Assignment]:
    """Those that the model lacks. Its own keep their reasons and dates."""
    held = {(a.tag, a.parameter, a.object_type, a.target, a.column) for a in model.assignments}
    for value in values:
        tag, _, written = value.text.partition(":")
        parameter = written or None
        where = (value.object_type, value.table, value.column)
        if value.field == "tag" and (tag, parameter, *where) not in held:
            reason = "Marked so in a catalog." if tag == "deprecated" else None
            yield Assignment(tag, *where, parameter, reason)


def _table_with(table: Table, value: Value) -> Table:
    if value.field == "owner":
        return replace(table, owners=tuple(dict.fromkeys((*table.owners, value.text))))
    if value.column is None:
        return _described(table, value)
    columns = (_described(c, value) if c.name == value.column else c for c in table.columns)
    return replace(table, columns=tuple(columns))


def _described(holder: _Holder, value: Value) -> _Holder:
    if value.field == "description":
        return replace(holder, description=value.text)
    return replace(holder, terms=tuple(dict.fromkeys((*holder.terms, value.text))))
