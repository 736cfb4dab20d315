"""`glossary_terms`."""

from collections.abc import Collection, Container, Iterable, Iterator

from provisa_dagster.model.sections.domains import Domains
from provisa_dagster.model.sections.entry import Entry
from provisa_dagster.model.types import Table, Term, TermEdge
from provisa_dagster.names.terms import column_term, table_term
from provisa_dagster.problems import KeyPath, Notice

RELATIONS = (
    "KIND_OF",
    "PART_OF",
    "RELATED_TO",
    "SYNONYM_OF",
    "ANTONYM_OF",
    "VALID_VALUE_OF",
    "DERIVED_FROM",
    "REPLACES",
    "PREFERRED_TERM_FOR",
    "TRANSLATION_OF",
)


def read_terms(top: Entry, domains: Domains, tables: Collection[Table]) -> tuple[Term, ...]:
    seen: dict[str, KeyPath] = {}
    terms = []
    all_edges: list[tuple[Entry, TermEdge]] = []
    for entry in top.entries("glossary_terms", "term"):
        name = _term_name(entry, "name")
        entry.unique("name", name, "term", seen)
        if entry.raw("domains") == [] and domains.sole is None:
            entry.fail("domains", "Name at least one domain, or '*' for the whole org.")
        edges = [(each, _edge(each)) for each in entry.entries("edges", "edge")]
        all_edges += edges
        distinct = tuple(dict.fromkeys(edge for _, edge in edges))
        terms.append(
            Term(name, domains.listed(entry, "domains"), entry.text("definition"), distinct)
        )
    if undeclared := [
        (entry, edge) for entry, edge in all_edges if edge.to and edge.to not in seen
    ]:
        known = {*seen, *(term for table in tables for term in _derived_terms(table))}
        for entry, edge in undeclared:
            entry.known("to", edge.to, "term", known)
    top.reading.warnings += _undeclared_links(tables, seen)
    return tuple(terms)


def linked_terms(holder: Entry) -> tuple[str, ...]:
    """The `terms` of a table or a column."""
    if holder.raw("terms") is None:
        return ()
    return tuple(dict.fromkeys(name.strip().lower() for name in holder.names("terms")))


def _undeclared_links(tables: Iterable[Table], declared: Container[str]) -> Iterator[Notice]:
    for table in tables:
        links = [(table.name, name) for name in table.terms]
        links += [(f"{table.name}.{c.name}", name) for c in table.columns for name in c.terms]
        for asset, name in links:
            if name not in declared:
                yield Notice(asset, f"Its link to '{name}' waits for that term in glossary_terms.")


def _derived_terms(table: Table) -> Iterator[str]:
    yield table_term(table.business_name)
    for column in table.columns:
        if not column.parameter:
            yield column_term(column.alias or column.name, table.business_name)


def _edge(entry: Entry) -> TermEdge:
    return TermEdge(_term_name(entry, "to"), entry.choice("rel_type", RELATIONS) or "KIND_OF")


def _term_name(entry: Entry, key: str) -> str:
    return entry.required(key).strip().lower()
