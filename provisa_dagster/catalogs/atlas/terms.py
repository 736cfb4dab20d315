"""The glossary and its terms as items, and a live term made equal to one. Nothing here connects."""

from collections.abc import Iterator, Mapping

from provisa_dagster.catalogs.atlas import kinds
from provisa_dagster.catalogs.atlas.names import Names, term_name
from provisa_dagster.catalogs.atlas.ownership import ENTRY_SOURCE, ORG
from provisa_dagster.catalogs.protocol import Body, Item
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Snapshot, Term

Relations = Mapping[str, tuple[str, str]]
"""For a relation of the model, its attribute on the term that states it and on the other term."""

RELATIONS: Relations = {
    "KIND_OF": ("isA", "classifies"),
    "SYNONYM_OF": ("synonyms", "synonyms"),
    "ANTONYM_OF": ("antonyms", "antonyms"),
    "VALID_VALUE_OF": ("validValuesFor", "validValues"),
    "REPLACES": ("replacementTerms", "replacedBy"),
    "PREFERRED_TERM_FOR": ("preferredToTerms", "preferredTerms"),
    "TRANSLATION_OF": ("translatedTerms", "translationTerms"),
}
DATA_MAP_RELATIONS: Relations = {"SYNONYM_OF": RELATIONS["SYNONYM_OF"]}
"""Purview shows only synonyms and related terms."""
ROLE = "provisaRole"
LOCKS = (kinds.GLOSSARY,)
_ANY_OTHER = ("seeAlso", "seeAlso")
_LINKS = tuple(dict.fromkeys(link for pair in (*RELATIONS.values(), _ANY_OTHER) for link in pair))


def glossary_key(names: Names) -> str:
    return kinds.key(kinds.GLOSSARY, names.glossary)


def items(snapshot: Snapshot, names: Names, relations: Relations = RELATIONS) -> Iterator[Item]:
    """Both terms list a relation, so whichever is written later makes it, in any order."""
    if not snapshot.terms:
        return
    about = {"name": names.glossary, "shortDescription": "The terms of the governed data model."}
    yield Item(glossary_key(names), kinds.GLOSSARY, about, names.glossary, locks=LOCKS)
    related: dict[str, dict[str, set[str]]] = {term.name: {} for term in snapshot.terms}
    for term in snapshot.terms:
        for relation in (each for each in term.relations if each.to != term.name):
            forth, back = relations.get(relation.type, _ANY_OTHER)
            related[term.name].setdefault(forth, set()).add(relation.to)
            related[relation.to].setdefault(back, set()).add(term.name)
    for term in snapshot.terms:
        yield _item(snapshot, term, related[term.name], names)


def _item(snapshot: Snapshot, term: Term, related: dict[str, set[str]], names: Names) -> Item:
    table = snapshot.table_named
    body = {
        "name": term_name(term.name),
        "longDescription": term.definition,
        "role": term.role,
        "relations": {link: sorted(map(term_name, to)) for link, to in related.items()},
        "assigned": {
            kinds.TABLE_TYPE: [names.table(table[each]) for each in term.tables],
            kinds.COLUMN_TYPE: [names.column(table[c.table], c.column) for c in term.columns],
        },
    }
    tables = dict.fromkeys([*term.tables, *(each.table for each in term.columns)])
    named = frozenset(map(mentions.term, {term.name}.union(*related.values()))).union(
        map(mentions.table, tables), (mentions.column(c.table, c.column) for c in term.columns)
    )
    return Item(
        kinds.key(kinds.TERM, term_name(term.name)),
        kinds.TERM,
        body,
        term.name,
        named,
        needs=(glossary_key(names),),
        after=tuple(kinds.key(kinds.TABLE, names.table(table[each])) for each in tables),
        locks=LOCKS,
    )


def unstated(name: str) -> Body:
    """A term of which the model says nothing any more."""
    return {"name": name, "longDescription": None, "role": None, "relations": {}, "assigned": {}}


def revised(wanted: Body, live: Body, guids: Mapping[str, str], org: str) -> Body | None:
    """The whole term to send, since Atlas replaces all of it; None when it is as wanted.

    `guids` has the terms that there are, by name.
    """
    marks = (live.get("additionalAttributes") or {}) | {ORG: org, ROLE: wanted["role"]}
    stated = {
        "name": wanted["name"],
        "longDescription": wanted["longDescription"],
        "additionalAttributes": {key: value for key, value in marks.items() if value is not None},
    }
    changed = {key: value for key, value in stated.items() if live.get(key) != value}
    for link in _LINKS:
        held = live.get(link) or []
        due = [guids[name] for name in wanted["relations"].get(link, ()) if name in guids]
        kept = {
            each["termGuid"]: each
            for each in held
            if each.get("source") != ENTRY_SOURCE or each["termGuid"] in due
        }
        added = [{"termGuid": guid, "source": ENTRY_SOURCE} for guid in due if guid not in kept]
        if added or len(kept) < len({each["termGuid"] for each in held}):
            changed[link] = [*kept.values(), *added]
    rest = {key: value for key, value in live.items() if key != "assignedEntities"}
    return rest | changed if changed else None
