"""Writes, retires and lists our glossary and its terms. The engine's lock keeps calls apart."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from provisa_dagster.catalogs.atlas import kinds, terms
from provisa_dagster.catalogs.atlas.entities import Entities
from provisa_dagster.catalogs.atlas.glossary_api import GlossaryApi
from provisa_dagster.catalogs.atlas.ownership import ORG, Owner
from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome, Status
from provisa_dagster.names import mentions
from provisa_dagster.transport.failures import Unavailable

_STILL_ASSIGNED = (
    "its definition was removed, but its name stays in {vendor} until someone takes off the "
    "assignments that we did not make, and deletes it"
)


@dataclass(slots=True)
class _Listing:
    """As of the first need in a publish. A term is read again before it is changed."""

    glossary: Body | None
    terms: dict[str, Body]


class Glossary:
    def __init__(self, api: GlossaryApi, entities: Entities, owner: Owner) -> None:
        self._api = api
        self._entities = entities
        self._owner = owner
        self._listing: _Listing | None = None

    def write_glossary(self, item: Item) -> Outcome:
        live, mark = self._listed().glossary, {ORG: self._owner.org}
        if not self._owner.may_write(live):
            return Outcome.not_ours(item.key)
        if live is None:
            self._listing = None
            self._api.create_glossary(item.body | {"additionalAttributes": mark})
        elif not self._owner.owns(live):
            self._listing = None
            marks = (live.get("additionalAttributes") or {}) | mark
            self._api.replace_glossary(live | {"additionalAttributes": marks})
        return Outcome(item.key, remote_id=self._glossary_guid())

    def write_term(self, item: Item) -> Outcome:
        wanted = item.body
        live = self._listed().terms.get(wanted["name"]) or self._create(wanted)
        if not self._owner.may_write(live):
            return Outcome.not_ours(item.key)
        if self._revised(wanted, live):
            live = self._revise(wanted, live)
        missing = self._assign(wanted, live)
        warning = f"not assigned to {missing} of its tables and columns, which were not published"
        return Outcome(item.key, message=warning if missing else "", remote_id=live["guid"])

    def retire_glossary(self, binding: Binding) -> Outcome:
        self._listing = None
        live = self._api.glossary(self._owner.names.glossary)
        if live is None:
            return Outcome(binding.key)
        if not self._owner.owns(live):
            return Outcome(binding.key, Status.NOT_OURS)
        if live.get("terms") or live.get("categories"):  # Atlas would delete them with it
            return Outcome(
                binding.key, message=f"left in {self._api.vendor}, since it is not empty"
            )
        self._api.delete_glossary(live["guid"])
        return Outcome(binding.key)

    def retire_term(self, binding: Binding) -> Outcome:
        name, listed = kinds.name_in(binding.key), self._listed().terms
        live = self._api.term(listed[name]["guid"]) if name in listed else None
        if live is None:
            return Outcome(binding.key)
        if not self._owner.owns(live):
            return Outcome(binding.key, Status.NOT_OURS)
        self._assign(terms.unstated(name), live)
        if not all(map(self._api.is_our_assignment, self._api.assignments(live))):
            self._revise(terms.unstated(name), live)
            return Outcome(binding.key, message=_STILL_ASSIGNED.format(vendor=self._api.vendor))
        self._api.delete_term(live["guid"])
        del listed[name]
        return Outcome(binding.key)

    def owned(self) -> Iterator[Binding]:
        """A term that was left for a steward's sake has no role, and is done with."""
        listing, key = self._listed(), terms.glossary_key(self._owner.names)
        if listing.glossary is None or not self._owner.owns(listing.glossary):
            return
        ours = [
            name
            for name, live in listing.terms.items()
            if self._owner.owns(live) and terms.ROLE in live["additionalAttributes"]
        ]
        if len(ours) == len(listing.terms) and not listing.glossary.get("categories"):
            yield Binding(key, kinds.GLOSSARY, self._owner.names.glossary, locks=terms.LOCKS)
        for name in ours:
            yield Binding(
                kinds.key(kinds.TERM, name),
                kinds.TERM,
                unquote(name),
                mentions=frozenset([mentions.term(unquote(name))]),
                needs=(key,),
                locks=terms.LOCKS,
            )

    def _listed(self) -> _Listing:
        if self._listing is None:
            glossary = self._api.glossary(self._owner.names.glossary)
            listed = self._api.terms(glossary["guid"]) if glossary else ()
            # By the name that each was made with, which outlasts a steward's renaming.
            by_name = {each["qualifiedName"].partition("@")[0]: each for each in listed}
            self._listing = _Listing(glossary, by_name)
        return self._listing

    def _glossary_guid(self) -> str:
        glossary = self._listed().glossary
        if glossary is None:
            raise Unavailable("the glossary cannot be found, although it was written")
        return str(glossary["guid"])

    def _create(self, wanted: Body) -> Body:
        name, blank = wanted["name"], {"anchor": {"glossaryGuid": self._glossary_guid()}}
        if created := self._api.create_term(self._revised(wanted, blank) or blank):
            self._listed().terms[name] = created
            return created
        self._listing = None
        if name not in self._listed().terms:
            raise Unavailable(f"{self._api.vendor} says that the term exists, but does not list it")
        return self._listed().terms[name]

    def _revised(self, wanted: Body, live: Body) -> Body | None:
        listed = self._listed().terms
        related = (name for names in wanted["relations"].values() for name in names)
        guids = {
            name: listed[name]["guid"]
            for name in related
            if name in listed and self._owner.may_write(listed[name])
        }
        return terms.revised(wanted, live, guids, self._owner.org)

    def _revise(self, wanted: Body, listed: Body) -> Body:
        live = self._api.term(listed["guid"])
        if live is None:
            raise Unavailable("someone deleted the term while it was being written")
        if revised := self._revised(wanted, live):
            self._api.replace_term(revised)
        self._listed().terms[wanted["name"]] = live = live | (revised or {})
        return live

    def _assign(self, wanted: Body, live: Body) -> int:
        """Returns how many of its tables and columns the catalog lacks."""
        due = {
            guid: type_name
            for type_name, names in wanted["assigned"].items()
            for guid in self._entities.guids(type_name, names).values()
        }
        held = {each["guid"]: each for each in self._api.assignments(live)}
        if any(guid not in due and self._api.is_our_assignment(held[guid]) for guid in held):
            # Atlas refuses to take off one that went with its column since the term was read.
            fresh = self._api.assignments(self._api.term(live["guid"]) or {})
            ours = filter(self._api.is_our_assignment, fresh)
            self._api.unassign(live["guid"], [each for each in ours if each["guid"] not in due])
        new = [{"guid": guid, "typeName": due[guid]} for guid in due if guid not in held]
        self._api.assign(live["guid"], new)
        return sum(map(len, wanted["assigned"].values())) - len(due)
