"""`glossary_terms`."""

from provisa_dagster.model.sections.domains import Domains
from provisa_dagster.model.sections.entry import Entry
from provisa_dagster.model.types import Term, TermEdge
from provisa_dagster.problems import KeyPath

_RELATIONS = (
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


def read_terms(top: Entry, domains: Domains) -> tuple[Term, ...]:
    seen: dict[str, KeyPath] = {}
    terms = []
    for entry in top.entries("glossary_terms", "term"):
        name = _term_name(entry, "name")
        entry.unique("name", name, "term", seen)
        if entry.raw("domains") == [] and domains.sole is None:
            entry.fail("domains", "Name at least one domain, or '*' for the whole org.")
        edges = [_edge(each) for each in entry.entries("edges", "edge")]
        in_domains, definition = domains.listed(entry, "domains"), entry.text("definition")
        terms.append(Term(name, in_domains, definition, tuple(dict.fromkeys(edges))))
    return tuple(terms)


def _edge(entry: Entry) -> TermEdge:
    return TermEdge(_term_name(entry, "to"), entry.choice("rel_type", _RELATIONS) or "KIND_OF")


def _term_name(entry: Entry, key: str) -> str:
    return entry.required(key).strip().lower()
