"""The glossary as items: its groups, its terms, and the relations between them."""

from collections.abc import Iterator, Mapping

from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.entity_item import entity_item
from provisa_dagster.catalogs.openmetadata.names import GROUPS, Naming, term_name
from provisa_dagster.catalogs.protocol import Item
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Snapshot, Term


def term_key(name: str) -> str:
    return names.key_of(names.TERM, term_name(name))


def glossary_items(snapshot: Snapshot, naming: Naming) -> Iterator[Item]:
    if not snapshot.terms:
        return
    yield entity_item(
        names.GLOSSARY,
        [naming.glossary],
        text="The approved terms of the governed model.",
        create={"mutuallyExclusive": False},
    )
    terms = {term.name: term for term in snapshot.terms}
    parents = _parents(terms)
    create = {"glossary": names.fqn(naming.glossary)}
    for role in dict.fromkeys(term.role for term in snapshot.terms if term.name not in parents):
        path = [naming.glossary, GROUPS[role]]
        yield entity_item(names.TERM_GROUP, path, text=f"Terms that name a {role}.", create=create)
    for term in snapshot.terms:
        chain = _ancestry(term.name, parents)
        synonyms = sorted({each.to for each in term.relations if each.type == "SYNONYM_OF"})
        yield entity_item(
            names.TERM,
            [naming.glossary, GROUPS[terms[chain[0]].role], *map(term_name, chain)],
            mentions.term(term.name),
            also=map(mentions.term, synonyms),
            text=term.definition,
            create=create,
            displayName=term.name,
            role=term.role,
            synonyms=[names.spell(synonym) for synonym in synonyms],
            beneath=parents.get(term.name) or GROUPS[term.role],
        )
        for each in term.relations:
            is_parent = each.type == "KIND_OF" and each.to == parents.get(term.name)
            if not is_parent and each.type != "SYNONYM_OF" and each.to != term.name:
                yield _relation(*sorted((term.name, each.to)))


def _parents(terms: Mapping[str, Term]) -> dict[str, str]:
    """A term has one parent: the first it is a kind of. Any other becomes a related term."""
    parents: dict[str, str] = {}
    for term in terms.values():
        for each in term.relations:
            if each.type == "KIND_OF" and term.name not in _ancestry(each.to, parents):
                parents.setdefault(term.name, each.to)
    return parents


def _ancestry(name: str, parents: Mapping[str, str]) -> list[str]:
    chain = [name]
    while chain[0] in parents:
        chain.insert(0, parents[chain[0]])
    return chain


def _relation(first: str, second: str) -> Item:
    ends = (term_key(first), term_key(second))
    return Item(
        names.link_key(names.TERM_RELATION, *ends),
        names.TERM_RELATION,
        {"terms": [first, second]},
        first,
        frozenset(map(mentions.term, (first, second))),
        needs=ends,
        locks=ends,
    )
