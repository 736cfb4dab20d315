"""Finds all that is ours in Dataplex, with no help from the store."""

from collections.abc import Iterator, Mapping

from provisa_dagster.catalogs.dataplex import names
from provisa_dagster.catalogs.dataplex.glossary_items import GLOSSARY_KEY
from provisa_dagster.catalogs.dataplex.links import Links, ends_of
from provisa_dagster.catalogs.dataplex.marks import Marks, name_of
from provisa_dagster.catalogs.dataplex.resources import Resources
from provisa_dagster.catalogs.protocol import Binding, Body
from provisa_dagster.names import mentions


class Holdings:
    def __init__(self, resources: Resources, links: Links, marks: Marks) -> None:
        self._resources = resources
        self._links = links
        self._marks = marks
        self._tables: dict[str, str] = {}
        """The model's name for each BigQuery object that is an asset of ours."""

    def all(self) -> list[Binding]:
        return [*self._products(), *self._glossary()]

    def _ours(self, collection: str) -> dict[str, Body]:
        listed = self._resources.listed(collection)
        return {path: each for path, each in listed.items() if self._marks.is_ours(each)}

    def _keys(self, kind: str, collection: str) -> dict[str, str]:
        """By path. A copy that somebody made of ours has our labels, but not our id."""
        keys = {at: names.key(kind, name_of(each)) for at, each in self._ours(collection).items()}
        return {path: key for path, key in keys.items() if self._marks.names.path(key) == path}

    def _products(self) -> Iterator[Binding]:
        for path, key in self._keys(names.PRODUCT, names.PRODUCTS).items():
            product = frozenset({mentions.product(names.name_in(key))})
            yield Binding(key, names.PRODUCT, names.name_in(key), path, mentions=product)
            for at, asset in self._ours(names.assets_of(path)).items():
                table = self._tables[asset["resource"].removeprefix("//")] = name_of(asset)
                named = product | {mentions.table(table)}
                asset_key = names.asset_key(path, table)
                yield Binding(asset_key, names.ASSET, table, at, None, named, (key,), locks=(key,))

    def _glossary(self) -> Iterator[Binding]:
        glossary = self._marks.names.glossary
        if glossary not in self._ours(names.collection_of(glossary)):
            return
        yield Binding(GLOSSARY_KEY, names.GLOSSARY, names.last(glossary), glossary)
        categories = self._keys(names.CATEGORY, f"{glossary}/categories")
        for path, key in categories.items():
            yield Binding(key, names.CATEGORY, names.name_in(key), path, needs=(GLOSSARY_KEY,))
        terms = self._keys(names.TERM, f"{glossary}/terms")
        for path, key in terms.items():
            parent = names.last(self._resources.listed(f"{glossary}/terms")[path]["parent"])
            needs = (categories.get(f"{glossary}/categories/{parent}", GLOSSARY_KEY),)
            named = frozenset({mentions.term(names.name_in(key))})
            yield Binding(key, names.TERM, names.name_in(key), path, None, named, needs)
        links = {x["name"]: x for key in terms.values() for x in self._links.of_term(key).values()}
        yield from (self._link(x, terms) for x in links.values() if self._links.is_ours(x))

    def _link(self, link: Body, terms: Mapping[str, str]) -> Binding:
        ends = ends_of(link)
        needs = tuple(terms[path] for path, _ in ends if path in terms)
        named = {mentions.term(names.name_in(key)) for key in needs}
        asset = names.name_in(needs[0]) if needs else names.last(link["name"])
        for path, within in ends:
            if table := self._tables.get(path):
                columns = [within.removeprefix("Schema.")] if within else []
                named |= mentions.table_with_columns(table, columns)
                asset = ".".join([table, *columns])
        key = names.key(names.LINK, names.last(link["name"]))
        return Binding(key, names.LINK, asset, link["name"], None, frozenset(named), needs)
