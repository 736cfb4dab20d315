"""A snapshot's terms, under one glossary node for each role."""

from collections.abc import Iterator

from provisa_dagster.catalogs.datahub import kinds, shapes
from provisa_dagster.catalogs.datahub.urns import Urns
from provisa_dagster.catalogs.protocol import Body, Item
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Snapshot, Term

_GROUPS = {
    "class": ("Classes", "Terms that stand for tables."),
    "property": ("Properties", "Terms that stand for columns."),
    "concept": ("Concepts", "Terms that stand for no data of their own."),
}

_Links = list[tuple[str, str]]
"""The list of `glossaryRelatedTerms` that holds each link, and the term it leads to."""


def items(snapshot: Snapshot, names: Urns) -> Iterator[Item]:
    if not snapshot.terms:
        return
    root = names.node("glossary")
    yield _node(root, f"Provisa ({snapshot.org})", "The approved terms of the governed model.")
    for role in sorted({term.role for term in snapshot.terms}):
        yield _node(names.node(role), *_GROUPS[role], parent=root)
    links: dict[str, _Links] = {term.name: [] for term in snapshot.terms}
    for term in snapshot.terms:
        for relation in term.relations:
            if relation.type == "PART_OF":  # DataHub keeps this one on the whole
                links[relation.to].append(("hasRelatedTerms", term.name))
            else:
                held_in = "isRelatedTerms" if relation.type == "KIND_OF" else "relatedTerms"
                links[term.name].append((held_in, relation.to))
    for term in snapshot.terms:
        yield _term(term, links[term.name], names)


def _node(urn: str, name: str, definition: str, parent: str | None = None) -> Item:
    info = shapes.stated(name=name, definition=definition, parentNode=parent)
    body = {"urn": urn, "aspects": {"glossaryNodeInfo": info, "status": shapes.LIVE}}
    return Item(urn, kinds.NODE, body, name, needs=(parent,) if parent else ())


def _term(term: Term, links: _Links, names: Urns) -> Item:
    urn, node = names.term(term.name), names.node(term.role)
    related: Body = {}
    for held_in, other in dict.fromkeys(links):
        related.setdefault(held_in, []).append(names.term(other))
    info = {
        "name": term.name,
        "definition": term.definition,
        "termSource": "INTERNAL",
        "parentNode": node,
        "customProperties": shapes.properties(
            Uri=term.uri,
            Role=term.role,
            Domains=term.domains,
            Relations=[shapes.facts(relation) for relation in term.relations],
        ),
    }
    aspects = shapes.stated(glossaryTermInfo=info, status=shapes.LIVE, glossaryRelatedTerms=related)
    named = (
        mentions.term(term.name),
        *(mentions.term(other) for _, other in links),
        *(mentions.term(relation.to) for relation in term.relations),
        *(mentions.domain(domain) for domain in term.domains if domain != "*"),
    )
    body = {"urn": urn, "aspects": aspects}
    return Item(urn, kinds.TERM, body, term.name, frozenset(named), needs=(node,))
