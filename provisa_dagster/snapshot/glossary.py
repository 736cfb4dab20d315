"""Which terms are approved, and what data each one means."""

from collections.abc import Collection, Iterable, Iterator

from provisa_dagster.model import types as governed
from provisa_dagster.names import uris
from provisa_dagster.names.terms import column_term, table_term
from provisa_dagster.snapshot.scope import Scope
from provisa_dagster.snapshot.types import ColumnName, Term, TermRelation, TermRole


class Glossary:
    """Terms are scoped by the role alone, and their assignments by the catalog's domains too."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        terms = scope.model.terms
        self._neighbours: dict[str, list[str]] = {term.name: [] for term in terms}
        for term in terms:
            for edge in term.edges:
                self._neighbours[term.name].append(edge.to)
                self._neighbours.setdefault(edge.to, []).append(term.name)
        self._columns: dict[str, list[ColumnName]] = {}
        self._tables: dict[str, list[str]] = {}
        # Links are kept apart from what is derived, since they root nothing.
        self._linked_columns: dict[str, list[ColumnName]] = {}
        self._linked_tables: dict[str, list[str]] = {}
        for table in scope.model.tables.values() if terms else ():
            self._derive(table)
            self._link(table)
        self._rooted = {
            name
            for name, columns in self._columns.items()
            if any(each.column in scope.readable.get(each.table, ()) for each in columns)
        }
        self._classes = {
            name
            for name, tables in self._tables.items()
            if any(t in scope.readable for t in tables)
        }
        # Such a term gives away a withheld name, whatever else it is linked to.
        secret = {*self._columns, *self._tables} - self._rooted - self._classes
        self.approved = self._approve(self._rooted, barred=secret)
        self.approved_unscoped = self._approve(self._columns, barred=())

    def published(self, domains: Collection[str]) -> tuple[Term, ...]:
        names = {term.name for term in self.approved}
        return tuple(self._term(term, names, domains) for term in self.approved)

    def _derive(self, table: governed.Table) -> None:
        if (name := table_term(table.business_name)) in self._neighbours:
            self._tables.setdefault(name, []).append(table.name)
        for column in table.columns:
            name = column_term(column.alias or column.name, table.business_name)
            if name in self._neighbours and not column.parameter:
                self._columns.setdefault(name, []).append(ColumnName(table.name, column.name))

    def _link(self, table: governed.Table) -> None:
        for name in table.terms:
            self._linked_tables.setdefault(name, []).append(table.name)
        for column in table.columns:
            for name in column.terms:
                linked = ColumnName(table.name, column.name)
                self._linked_columns.setdefault(name, []).append(linked)

    def _approve(self, rooted: Iterable[str], barred: Collection[str]) -> list[governed.Term]:
        frontier = list(rooted)
        grounded = set(frontier)
        while frontier:
            for name in self._neighbours[frontier.pop()]:
                if name not in grounded and name not in barred:
                    grounded.add(name)
                    frontier.append(name)
        terms = self._scope.model.terms
        return [term for term in terms if term.name in grounded and (term.definition or "").strip()]

    def _term(self, term: governed.Term, names: set[str], domains: Collection[str]) -> Term:
        name, publishes = term.name, self._scope.publishes
        role = self._role(name)
        tables = dict.fromkeys(self._tables[name] if role == "class" else ())
        tables |= dict.fromkeys(self._linked_tables.get(name, ()))
        columns = dict.fromkeys(self._columns[name] if role == "property" else ())
        columns |= dict.fromkeys(self._linked_columns.get(name, ()))
        relations = (TermRelation(edge.type, edge.to) for edge in term.edges if edge.to in names)
        return Term(
            name=name,
            uri=uris.term(self._scope.model.org, name),
            definition=term.definition or "",
            role=role,
            domains=tuple(d for d in term.domains if d == governed.EVERY or d in domains),
            relations=tuple(dict.fromkeys(relations)),
            tables=tuple(filter(publishes, tables)),
            columns=tuple(each for each in columns if publishes(each.table, [each.column])),
        )

    def _role(self, name: str) -> TermRole:
        if name in self._classes:
            return "class"
        return "property" if name in self._rooted else "concept"


def domains_of(terms: Iterable[governed.Term]) -> Iterator[str]:
    return (domain for term in terms for domain in term.domains if domain != governed.EVERY)
