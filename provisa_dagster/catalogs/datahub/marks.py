"""How the catalog itself remembers which assets, and which entries in them, are ours."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from provisa_dagster.catalogs.datahub import urns
from provisa_dagster.catalogs.protocol import Binding, Body, Item
from provisa_dagster.catalogs.results import ASSERTION
from provisa_dagster.names import mentions

OWNER = "provisaOwner"
RETIRED = "provisaRetired"
_RECORD = "provisaMark"
_SUBJECTS = {
    "dataset": mentions.table,
    "tag": mentions.tag,
    "domain": mentions.domain,
    "dataProduct": mentions.product,
    "glossaryTerm": mentions.term,
}


@dataclass(slots=True)
class Claims:
    """Digests of our entries in the places where DataHub records no author."""

    held: frozenset[str] = frozenset()
    made: set[str] = field(default_factory=set)

    def had(self, *identity: str) -> bool:
        return _claim(identity) in self.held

    def make(self, *identity: str) -> None:
        self.made.add(_claim(identity))


def _claim(identity: Iterable[str]) -> str:
    return urns.digest("\0".join(identity), 10)


@dataclass(frozen=True, slots=True)
class Owner:
    org: str
    namespace: str

    @property
    def id(self) -> str:
        return f"{self.org}/{self.namespace}"

    @property
    def source(self) -> str:
        """What our tags, terms and owners are attributed to. It outlives a change of account."""
        platform = f"urn:li:dataPlatform:{urns.OUR_PLATFORM}"
        return f"urn:li:dataPlatformInstance:({platform},{urns.escaped(self.id)})"

    def wrote(self, entry: Body) -> bool:
        return bool(entry.get("attribution", {}).get("source") == self.source)

    def mark(self, item: Item | None, claims: Claims) -> dict[str, str]:
        """With no item, the mark of a retired asset, which names nothing."""
        record: Body = {"claims": " ".join(sorted(claims.made))}
        if item is None:
            return {OWNER: self.id, RETIRED: "true", _RECORD: json.dumps(record)}
        record |= {"key": item.key, "kind": item.kind, "asset": item.asset, "needs": item.needs}
        if item.body.get("locked"):
            record["locked"] = True
        if item.kind == ASSERTION:
            record["mentions"] = sorted(item.mentions)
        return {OWNER: self.id, _RECORD: json.dumps(record, ensure_ascii=False)}

    def record_in(self, aspect: Body) -> Body | None:
        """What our mark in this aspect says; None if it has no mark of ours."""
        entries = (*aspect.get("owners", ()), *aspect.get("documentations", ()))
        details = (
            each["attribution"].get("sourceDetail", {}) for each in entries if self.wrote(each)
        )
        for mark in (aspect.get("customProperties", {}), *details):
            if mark.get(OWNER) == self.id:
                try:
                    return dict(json.loads(mark[_RECORD]))
                except (KeyError, TypeError, ValueError):
                    return {}  # somebody edited it; the next write mends it
        return None


def claims_in(record: Body | None) -> Claims:
    return Claims(frozenset((record or {}).get("claims", "").split()))


def binding_from(record: Body, urn: str) -> Binding:
    subject = _SUBJECTS.get(urns.entity_type(urn))
    named = frozenset([subject(record["asset"])] if subject else record.get("mentions", ()))
    needs = tuple(record["needs"])
    return Binding(record["key"], record["kind"], record["asset"], urn, None, named, needs)
