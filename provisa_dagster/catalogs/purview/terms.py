"""Writes, retires and lists our terms in the Unified Catalog."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from provisa_dagster.catalogs.atlas import kinds
from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome, Status
from provisa_dagster.catalogs.purview.api import ASSETS, PRODUCTS, TERMS, UnifiedApi
from provisa_dagster.catalogs.purview.concept import RETIRED, Concept, Link, with_owners
from provisa_dagster.catalogs.purview.data_assets import DataAssets
from provisa_dagster.catalogs.purview.directory import Directory, Home
from provisa_dagster.catalogs.purview.ids import LOCKS, TERM, Ids
from provisa_dagster.catalogs.purview.mapping import RELATED
from provisa_dagster.names import mentions
from provisa_dagster.transport.failures import Refused

_MOST_LINKS = 100
_NO_OWNER = "it has no owner in the Unified Catalog; give its domain a steward whom Entra knows"
_NOT_CURATED = "linking a term to assets needs asset curation switched on in Purview"


@dataclass(frozen=True)
class Terms:
    api: UnifiedApi
    directory: Directory
    assets: DataAssets
    ids: Ids

    def home(self, item: Item) -> Home:
        return self.directory.home(item.body["homes"])

    def write(self, item: Item) -> Outcome:
        home = self.home(item)
        term = self._put(kinds.name_in(item.key), item.body, home)
        warnings = [*home.unresolved, *self._link(term, item.body)]
        if not (term.live.get("contacts") or {}).get("owner"):
            warnings.append(_NO_OWNER)
        try:
            term.set_status(item.body["status"])
        except Refused as error:
            cause = f"its status stays {term.status} ({error}); its domain must be published first"
            return Outcome(item.key, Status.REFUSED, "; ".join([cause, *warnings]))
        return Outcome(item.key, message="; ".join(warnings), remote_id=term.live["id"])

    def retire(self, binding: Binding) -> Outcome:
        term_id = kinds.name_in(binding.key)
        if not (term := Concept.read(self.api, TERMS, term_id)):
            return Outcome(binding.key)
        if not self.ids.is_ours(term_id):
            return Outcome(binding.key, Status.NOT_OURS)
        for child_id in [i for i, each in self._ours.items() if each.get("parentId") == term_id]:
            child = Concept.read(self.api, TERMS, child_id)
            if child and child.live.get("parentId") == term_id:
                child.revise({"parentId": None})
        warning = term.remove([ASSETS, TERMS, PRODUCTS])
        self._ours.pop(term_id, None)
        return Outcome(binding.key, message=warning)

    def owned(self) -> Iterator[Binding]:
        for term_id, live in self._ours.items():
            key, named = kinds.key(TERM, term_id), frozenset([mentions.term(live["name"])])
            yield Binding(key, TERM, live["name"], term_id, mentions=named, locks=LOCKS)

    @cached_property
    def _ours(self) -> dict[str, Body]:
        """Listed once, and kept up by our writes. A term is read again before it is changed."""
        listed = (each for each in self.api.listed(TERMS) if each.get("name") != RETIRED)
        return {each["id"]: each for each in listed if self.ids.is_ours(each["id"])}

    def _put(self, term_id: str, wanted: Body, home: Home) -> Concept:
        term = Concept.read(self.api, TERMS, term_id)
        live = term.live if term else {}
        beside = (
            p for p in wanted["parents"] if self._ours.get(p, {}).get("domain") == home.domain
        )
        held = live.get("parentId")
        fields = wanted["fields"] | {
            "domain": home.domain,
            "contacts": with_owners(live, home.owners) or None,
            "parentId": next(beside, None if held and self.ids.is_ours(held) else held),
        }
        if term:
            term.revise(fields)
        else:
            term = Concept.create(self.api, TERMS, fields | {"id": term_id})
        self._ours[term_id] = term.live
        return term

    def _link(self, term: Concept, wanted: Body) -> Iterator[str]:
        """Yields a warning for each kind of link that Purview would not hold."""
        others = [(each, kind) for kind, ids in wanted["relations"].items() for each in ids]
        others += [(p, RELATED) for p in wanted["parents"] if p != term.live.get("parentId")]
        to_terms = [link for link in dict.fromkeys(others) if link[0] in self._ours]
        to_assets = [(each, RELATED) for each in self.assets.ids(wanted["tables"]).values()]
        if (excess := len(to_terms) + len(to_assets) - _MOST_LINKS) > 0:
            yield f"{excess} of its links are left out, since a term holds {_MOST_LINKS}"
        # A child that cannot have this term as its parent links to it instead.
        spared = others + [(child, RELATED) for child in wanted["children"]]
        if refused := term.relink(TERMS, to_terms[:_MOST_LINKS], spared):
            names = ", ".join(self._ours[other]["name"] for other, _ in refused)
            yield f"not related to {names}: {_first(refused)}"
        if refused := term.relink(ASSETS, to_assets[: max(0, _MOST_LINKS - len(to_terms))]):
            yield f"not linked to {len(refused)} of its tables ({_first(refused)}); {_NOT_CURATED}"


def _first(refused: dict[Link, str]) -> str:
    return next(iter(refused.values()))
