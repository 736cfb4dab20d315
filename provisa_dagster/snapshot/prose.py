"""Prose is published as written, so the operator is told when it names something withheld.

A name such as `base_salary` is reported wherever it stands. An ordinary word such as `price` is
reported only where it is plainly a name: quoted, qualified, beside "table" or "column", or in the
prose of the very table that it is withheld from.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from provisa_dagster.model import types as governed
from provisa_dagster.problems import Notice
from provisa_dagster.snapshot.types import Column, Part, Snapshot, Table, Tag
from provisa_dagster.snapshot.withheld import Scoped

_WORD = re.compile(r"\w+")
_NO_ORDINARY_WORD = re.compile(r"[_\d]|[a-z][A-Z]")
_KIND = r"(?:table|view|column|field)"
_USED_AS_NAME = re.compile(
    rf"""[`"'](\w+)[`"']|\b(\w+)(?=\s+{_KIND}\b|\.\w)|\b{_KIND}\s+(\w+)|(?<=\w)\.(\w+)""", re.I
)
_QUALIFIED = re.compile(r"\b(?=(\w+\.\w+))")
_LONGEST_PHRASE = 4
_PRODUCT_PROSE = ("name", "purpose", "limitations", "usage", "sla", "support")

Prose = tuple[str, str, str | None]
"""An asset, which of its texts this is, and the text."""


def prose_warnings(model: governed.Model, scoped: Scoped) -> list[Notice]:
    snapshot = scoped.snapshot
    withheld = WithheldNames(model, snapshot)
    named_in = cache(withheld.named_in)  # descriptions repeat
    found = [(prose, named_in(prose[2])) for prose in _general_prose(snapshot) if prose[2]]
    for table in snapshot.tables:
        for prose in _table_prose(table):
            if text := prose[2]:
                found.append((prose, named_in(text) | withheld.own_in(table.name, text)))
    return [
        Notice(
            asset,
            f"Its {what} names {', '.join(sorted(names))}, which is withheld from role "
            f"'{snapshot.role}'. The text is published as written: reword it.",
        )
        for (asset, what, _), names in found
        if names
    ]


class WithheldNames:
    def __init__(self, model: governed.Model, snapshot: Snapshot) -> None:
        self._names: dict[str, str] = {}
        self._qualified: dict[str, str] = {}
        self._of_table: dict[str, dict[str, str]] = {}
        """For each published table, the phrases that spell what is withheld from it."""
        public = {*snapshot.domain_named, *snapshot.source_named, *snapshot.product_named}
        for table in model.tables.values():
            shown = snapshot.table_named.get(table.name)
            visible = set(names_in(shown.columns)) if shown else set()
            hidden = set(names_in(c for c in table.columns if not c.parameter)) - visible
            titles = {table.table, table.business_name}
            if shown:
                public |= visible | titles | {table.schema}
                self._of_table[table.name] = {_phrase(name): name for name in sorted(hidden)}
                qualified = (f"{title}.{name}" for title in titles for name in hidden)
                self._qualified |= {name.lower(): name for name in sorted(qualified)}
            else:
                hidden = titles | set(filter(_NO_ORDINARY_WORD.search, hidden))
            self._names |= {name.lower(): name for name in sorted(hidden)}
        for name in public:
            self._names.pop(name.lower(), None)
        self._with_gaps = {
            _phrase(name): name
            for name in self._names.values()
            if " " in _phrase(name) and not _WORD.fullmatch(name)
        }
        """Names such as `pay-grade` and `Pay Grade`, which are more than one word of a text."""

    def own_in(self, table: str, text: str) -> set[str]:
        """What is withheld from a published table, and is named in its own prose."""
        own = self._of_table[table]
        return {own[each] for each in own.keys() & _phrases(text)} if own else set()

    def named_in(self, text: str) -> frozenset[str]:
        used = {word.lower() for groups in _USED_AS_NAME.findall(text) for word in groups}
        words = filter(self._names.__contains__, _WORD.findall(text.lower()))
        names = {self._names[word] for word in words}
        found = {name for name in names if name.lower() in used or _NO_ORDINARY_WORD.search(name)}
        if self._with_gaps:
            found.update(filter(None, map(self._with_gaps.get, _phrases(text))))
        qualified = map(self._qualified.get, _QUALIFIED.findall(text.lower()))
        return frozenset(found.union(filter(None, qualified)))


def names_in(fields: Iterable[governed.Column | governed.Part | Column | Part]) -> Iterator[str]:
    for field in fields:
        yield field.name
        if field.alias:
            yield field.alias
        if field.parts:
            yield from names_in(field.parts)


def _phrase(name: str) -> str:
    return " ".join(_WORD.findall(name.lower().replace("_", " ")))


def _phrases(text: str) -> Iterator[str]:
    """Each word, with `base_salary` as one, and each run of a few."""
    words = _WORD.findall(text.lower())
    for start, word in enumerate(words):
        yield word.replace("_", " ").strip()
        for end in range(start + 2, min(start + _LONGEST_PHRASE, len(words)) + 1):
            yield " ".join(words[start:end])


def _general_prose(snapshot: Snapshot) -> Iterator[Prose]:
    for source in snapshot.sources:
        yield source.id, "description", source.description
        yield from _reasons(source.id, source.tags)
    for product in snapshot.products:
        yield from ((product.id, what, getattr(product, what)) for what in _PRODUCT_PROSE)
        yield from ((product.id, key, str(text)) for key, text in product.custom_properties.items())
        yield from _reasons(product.id, product.tags)
    for relationship in snapshot.relationships:
        yield from _reasons(relationship.id, relationship.tags)
    yield from ((domain.id, "description", domain.description) for domain in snapshot.domains)
    yield from ((tag.id, "description", tag.description) for tag in snapshot.tags)
    yield from ((term.name, "definition", term.definition) for term in snapshot.terms)


def _table_prose(table: Table) -> Iterator[Prose]:
    yield table.name, "description", table.description
    yield from _reasons(table.name, table.tags)
    for column in table.columns:
        asset = f"{table.name}.{column.name}"
        yield asset, "description", column.description
        yield from _reasons(asset, column.tags)
        yield from _part_prose(asset, column.parts)


def _part_prose(holder: str, parts: tuple[Part, ...]) -> Iterator[Prose]:
    for part in parts:
        yield f"{holder}.{part.name}", "description", part.description
        yield from _part_prose(f"{holder}.{part.name}", part.parts)


def _reasons(asset: str, tags: tuple[Tag, ...]) -> Iterator[Prose]:
    return ((asset, f"reason for the tag '{tag.label}'", tag.reason) for tag in tags)
