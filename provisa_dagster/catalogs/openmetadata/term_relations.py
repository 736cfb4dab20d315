"""Related terms. The server keeps both directions, so each pair is written on its first term."""

from collections.abc import Iterator
from functools import partial

from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.api import Api
from provisa_dagster.catalogs.openmetadata.directory import Directory
from provisa_dagster.catalogs.openmetadata.marks import Owner, claims_in, unmarked_text
from provisa_dagster.catalogs.openmetadata.patches import reference
from provisa_dagster.catalogs.protocol import Binding, Body, Outcome


class TermRelations:
    def __init__(self, api: Api, directory: Directory, owner: Owner) -> None:
        self._api = api
        self._directory = directory
        self._owner = owner

    def set(self, key: str, *, related: bool) -> Outcome:
        first, second = names.ends_in(key)
        term = self._directory.ours(first)
        if term:
            change = partial(self._wanted, second, related)
            self._directory.remember(first, self._api.update(names.TERM, term, change))
        return Outcome(key)

    def owned(self) -> Iterator[Binding]:
        terms = self._directory.terms()
        for key, term in terms.items():
            claims = claims_in(term) if self._owner.marked(term) else {}
            for name in claims.get("related", ()):
                ends = (key, f"{names.TERM}:{name}")
                named = [*claims.get("for", ()), *claims_in(terms.get(ends[1], {})).get("for", ())]
                link = names.link_key(names.TERM_RELATION, *ends)
                yield Binding(
                    link, names.TERM_RELATION, term["name"], None, None, frozenset(named), ends
                )

    def _wanted(self, other_key: str, related: bool, live: Body) -> Body:
        other, name = self._directory.find(other_key), names.fqn_in(other_key)
        claims = claims_in(live)
        claimed = set(claims.get("related", ()))
        relations = live.get("relatedTerms") or []
        rest = [each for each in relations if not other or each["term"]["id"] != other["id"]]
        if related and other and rest == relations:
            added = {"relationType": "relatedTo", "term": reference(other, "glossaryTerm")}
            relations, claimed = [*rest, added], claimed | {name}
        elif not related and name in claimed:
            relations, claimed = rest, claimed - {name}
        claims["related"] = sorted(claimed)
        description = self._owner.describe(live, unmarked_text(live), claims)
        return {"relatedTerms": relations, "description": description}
