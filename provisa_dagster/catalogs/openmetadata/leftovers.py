"""Lists and retires the entities that are marked in their description."""

from collections.abc import Iterator
from functools import partial

from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.api import Api
from provisa_dagster.catalogs.openmetadata.directory import Directory
from provisa_dagster.catalogs.openmetadata.entities import CONTAINERS
from provisa_dagster.catalogs.openmetadata.entity_item import container_keys
from provisa_dagster.catalogs.openmetadata.marks import Owner, claims_in
from provisa_dagster.catalogs.protocol import Binding, Body, Outcome
from provisa_dagster.catalogs.results import ASSERTION
from provisa_dagster.names import mentions

# What each kind holds, and the filter that lists it.
_CONTENTS = {
    names.SERVICE: (names.DATABASE, "service"),
    names.DATABASE: (names.SCHEMA, "database"),
    names.SCHEMA: (names.TABLE, "databaseSchema"),
    names.CLASSIFICATION: (names.TAG, "parent"),
}
_AT_THE_TOP = (
    names.SERVICE,
    names.CLASSIFICATION,
    names.GLOSSARY,
    names.DOMAIN,
    names.PRODUCT,
    names.TEST_DEFINITION,
)


class Leftovers:
    def __init__(self, api: Api, directory: Directory, owner: Owner, naming: names.Naming) -> None:
        self._api = api
        self._directory = directory
        self._owner = owner
        self._naming = naming

    def under_our_names(self) -> Iterator[tuple[str, Body]]:
        """Each with its kind. A table of ours can sit in an unmarked or a soft-deleted schema."""
        prefixes = (self._naming.own(""), self._naming.glossary)
        for kind in _AT_THE_TOP:
            for entity in self._api.listed(kind, **_deleted_too(kind)):
                if names.names_in(entity["fullyQualifiedName"])[0].startswith(prefixes):
                    yield from self._with_contents(kind, entity)
        for key, term in self._directory.terms(afresh=True).items():
            if not term.get("deleted"):
                yield names.kind_in(key), term

    def binding(self, kind: str, entity: Body) -> Binding:
        path = names.names_in(entity["fullyQualifiedName"])
        of = claims_in(entity).get("for", [])
        asset = mentions.name_of(of[0]) if of else entity["fullyQualifiedName"]
        domains = entity.get("domains") or () if kind == names.PRODUCT else ()
        needs = (
            *container_keys(kind, path),
            *(f"{names.DOMAIN}:{each['fullyQualifiedName']}" for each in domains),
        )
        key = names.key_of(kind, *path)
        return Binding(key, kind, asset, entity["id"], mentions=frozenset(of), needs=needs)

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        kind, live = binding.kind, self._directory.read(binding.key)
        if live is None or (live.get("deleted") and kind in CONTAINERS):
            return Outcome(binding.key)
        if not self._owner.owns(live, binding):
            return Outcome.not_ours(binding.key)
        if kind in (names.TAG, names.TERM) and not withheld and self._is_in_use(kind, live):
            note = f"this {kind} stays, since deleting it would take it off what others labelled"
            return Outcome(binding.key, message=note)
        contents = self._contents(kind, live)
        if kind == names.TERM:
            for child in contents:
                self._api.update(kind, child, lambda _: {"parent": live.get("parent")})
        elif contents or kind in CONTAINERS:
            self._api.update(kind, live, partial(self._emptied, claims_in(live).get("for", [])))
            if contents:
                note = f"this {kind} stays, since it still holds {contents[0]['name']}"
                return Outcome(binding.key, message=note)
        # A container keeps its soft-deleted tables. Nothing else is worth restoring.
        soft = kind in CONTAINERS
        self._api.delete(kind, live, hard=not soft, recursive=soft)
        if kind == names.TERM and contents:
            self._directory.terms(afresh=True)
        elif kind in (names.TERM, names.TERM_GROUP):
            self._directory.terms().pop(binding.key, None)
        note = f"OpenMetadata keeps the name and past versions of a deleted {kind}"
        return Outcome(binding.key, message=note if soft and withheld else "")

    def _emptied(self, of: list[str], live: Body) -> Body:
        return {"description": self._owner.describe(live, "", {"for": of})}

    def _is_in_use(self, kind: str, entity: Body) -> bool:
        return bool((self._api.with_id(kind, entity["id"], "usageCount") or {}).get("usageCount"))

    def _with_contents(self, kind: str, entity: Body) -> Iterator[tuple[str, Body]]:
        yield kind, entity
        if kind in _CONTENTS and kind != names.SCHEMA:
            for each in self._contents(kind, entity, **_deleted_too(kind)):
                yield from self._with_contents(_CONTENTS[kind][0], each)

    def _contents(self, kind: str, entity: Body, **query: str) -> list[Body]:
        if kind in _CONTENTS:
            inner, parameter = _CONTENTS[kind]
            query[parameter] = entity["fullyQualifiedName"]
            return list(self._api.listed(inner, **query))
        if kind == names.TEST_DEFINITION:
            cases = self._api.listed(ASSERTION, limit="1000", include="all")
            return [each for each in cases if each["testDefinition"]["id"] == entity["id"]]
        if kind == names.GLOSSARY:
            return list(self._api.listed(names.TERM, glossary=entity["id"]))
        if kind in (names.TERM, names.TERM_GROUP):
            beneath = self._api.listed(names.TERM, parent=entity["id"])
            return [each for each in beneath if each["parent"]["id"] == entity["id"]]
        return []


def _deleted_too(kind: str) -> dict[str, str]:
    return {"include": "all"} if kind in CONTAINERS else {}
