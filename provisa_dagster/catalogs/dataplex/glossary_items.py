"""The glossary, its categories and terms, and their entry links. Pure."""

from collections.abc import Iterator, Mapping, Sequence

from provisa_dagster.catalogs.dataplex import names, text
from provisa_dagster.catalogs.dataplex.marks import PREFIX, Marks
from provisa_dagster.catalogs.protocol import Body, Item, Skipped
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Term

GLOSSARY_KEY = names.key(names.GLOSSARY, names.GLOSSARY)
DEFINITION = "definition"

_CATEGORIES = {"class": "classes", "property": "properties", "concept": "concepts"}


def glossary_items(
    terms: Sequence[Term], stored: Mapping[str, Body], marks: Marks
) -> Iterator[Item | Skipped]:
    if not terms:
        return
    title = f"provisa-{marks.names.namespace}"
    fields = {"displayName": title, "labels": marks.labels(names.GLOSSARY)}
    yield Item(GLOSSARY_KEY, names.GLOSSARY, {"fields": fields}, title)
    for category in sorted({_CATEGORIES[term.role] for term in terms}):
        fields = {"displayName": category.title(), "labels": marks.labels(category)}
        body = {"parent": marks.names.glossary, "fields": fields}
        key = names.key(names.CATEGORY, category)
        yield Item(key, names.CATEGORY, body, category.title(), needs=(GLOSSARY_KEY,))
    for term in terms:
        yield from _term(term, marks)
        yield from _definitions(term, stored, marks)
    yield from _relations(terms, marks)


def _term(term: Term, marks: Marks) -> Iterator[Item | Skipped]:
    name, definition = term.name, term.definition.strip()
    category = names.key(names.CATEGORY, _CATEGORIES[term.role])
    fields = {
        "displayName": text.fitted(name, text.LONGEST_NAME),
        "description": text.fitted(definition, text.LONGEST_DESCRIPTION),
        "labels": {f"{PREFIX}role": term.role, **marks.labels(name)},
    }
    if (fields["displayName"], fields["description"]) != (name, definition):
        yield Skipped(name, "its name or definition is too long for Dataplex, and so cut short")
    body = {"parent": marks.names.path(category), "fields": fields}
    named = frozenset({mentions.term(name)})
    yield Item(names.key(names.TERM, name), names.TERM, body, name, named, needs=(category,))


def _definitions(term: Term, stored: Mapping[str, Body], marks: Marks) -> Iterator[Item]:
    meant: list[tuple[str, str | None]] = [(table, None) for table in term.tables]
    meant += [(each.table, each.column) for each in term.columns]
    # Two tables of the model can be one BigQuery object, which takes one link.
    places = {(*stored[t].values(), column): (t, column) for t, column in meant if t in stored}
    for table, column in places.values():
        columns, path = ([column], f"Schema.{column}") if column else ([], "")
        yield _link(
            marks.names.link_id(DEFINITION, term.name, table, *columns),
            {"type": DEFINITION, "terms": [term.name], "object": stored[table], "path": path},
            ".".join([table, *columns]),
            mentions.table_with_columns(table, columns),
        )


def _relations(terms: Sequence[Term], marks: Marks) -> Iterator[Item]:
    """Both types of link go both ways, so two terms that name each other get one."""
    links = {
        ("synonym" if each.type == "SYNONYM_OF" else "related", *sorted((term.name, each.to)))
        for term in terms
        for each in term.relations
        if each.to != term.name
    }
    for link_type, *pair in sorted(links):
        body = {"type": link_type, "terms": pair}
        yield _link(marks.names.link_id(link_type, *pair), body, pair[0], frozenset())


def _link(link_id: str, body: Body, asset: str, data: frozenset[str]) -> Item:
    named = data | {mentions.term(term) for term in body["terms"]}
    needs = tuple(names.key(names.TERM, term) for term in body["terms"])
    return Item(names.key(names.LINK, link_id), names.LINK, body, asset, named, needs)
