"""Which tables and columns are published. Everything else in a snapshot follows from this."""

from collections.abc import Iterable, Mapping, Sequence

from provisa_dagster.model.access import Access, Verdict
from provisa_dagster.model.types import EVERY, Column, Model, Table
from provisa_dagster.problems import BadInput, Problem, nearest
from provisa_dagster.snapshot.withheld import Cause

Columns = Mapping[str, Mapping[str, Column]]
"""By table name, some of its columns by name, in the model's order."""


class Scope:
    """A model as one role reads it, in a catalog that serves some domains."""

    def __init__(
        self, model: Model, role: str, domains: Sequence[str], *, every_table: bool = False
    ) -> None:
        _refuse_unknown(model, role, domains)
        self.model = model
        self.role = role
        self._every_table = every_table
        self.access = Access(model)
        self.covered = frozenset().union(*map(self.access.subtree, domains))
        self._technical = {
            (each.target, each.column) for each in model.assignments if each.tag == "technical"
        }
        served = {
            table.name: columns
            for table in model.tables.values()
            if (table.exported or every_table) and (columns := self._readable_columns(table))
        }
        # The results of checks or of profiling are named after the table they are about.
        self.readable: Columns = {
            name: columns
            for name, columns in served.items()
            if (model.tables[name].observes or name) in served
        }
        """What a catalog that serves every domain would get."""
        self.published: Columns = {
            name: columns
            for name, columns in self.readable.items()
            if model.tables[name].domain in self.covered
        }
        self.tables = [model.tables[name] for name in self.published]

    def publishes(self, table: str, columns: Iterable[str | None] = ()) -> bool:
        """Whether the table and all those columns are published. None stands for no column."""
        shown = self.published.get(table)
        return shown is not None and all(name is None or name in shown for name in columns)

    def column_cause(self, table: Table, column: Column) -> Cause | None:
        """Why the column is withheld even where its table is published."""
        if column.parameter:
            return Cause.PARAMETER
        verdict = self.access.verdict(self.role, table, column)
        if not verdict.served:
            return Cause.OUT_OF_REACH if verdict is Verdict.OUT_OF_REACH else Cause.NOT_GRANTED
        return Cause.TECHNICAL if (table.name, column.name) in self._technical else None

    def table_cause(self, table: Table) -> Cause | None:
        if table.name in self.published:
            return None
        if table.draft:
            return Cause.DRAFT
        if not (table.exported or self._every_table):
            return Cause.NO_PRODUCT
        if cause := self.domain_cause(table.domain):
            return cause
        causes = {self.column_cause(table, column) for column in table.columns}
        if None in causes:
            return Cause.NAMES_WITHHELD
        ungranted = Cause.NOT_GRANTED in causes and Cause.TECHNICAL not in causes
        return Cause.NOT_GRANTED if ungranted else Cause.NOTHING_PUBLISHED

    def domain_cause(self, domain: str) -> Cause | None:
        """Why the domain may not be named, unless a public column of it is published."""
        if domain not in self.covered:
            return Cause.OTHER_DOMAIN
        return None if self.access.reaches(self.role, domain) else Cause.OUT_OF_REACH

    def _readable_columns(self, table: Table) -> dict[str, Column]:
        return {c.name: c for c in table.columns if self.column_cause(table, c) is None}


def _refuse_unknown(model: Model, role: str, domains: Sequence[str]) -> None:
    problems = [
        Problem(f"The model has no domain '{domain}'.{nearest(domain, model.domains)}")
        for domain in domains
        if domain != EVERY and domain not in model.domains
    ]
    if model.role(role) is None:
        hint = nearest(role, model.roles) or f" Its roles are {', '.join(sorted(model.roles))}."
        problems.insert(0, Problem(f"The model has no role '{role}'.{hint}"))
    if problems:
        raise BadInput(problems)
