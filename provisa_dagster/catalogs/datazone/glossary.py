"""The glossary, its terms, and their `isA` relations."""

import threading
from contextlib import suppress

from provisa_dagster.catalogs.datazone.kinds import (
    GLOSSARY,
    GLOSSARY_KEY,
    MOST_PARENTS,
    TERM,
    Kind,
    stated,
)
from provisa_dagster.catalogs.datazone.records import Records, stored_id
from provisa_dagster.catalogs.protocol import Binding, Bindings, Body, Item, Outcome
from provisa_dagster.transport.failures import Refused

_DISABLED = {"status": "DISABLED"}


def _relations(term: Body) -> dict[str, list[str]]:
    return stated({name: sorted(ids) for name, ids in term.get("termRelations", {}).items()})


class Glossary:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._api = records.api
        self._unlinking = threading.Lock()

    def write(self, item: Item, bound: Bindings) -> Outcome:
        fields = item.body["fields"]
        new = fields | {"owningProjectIdentifier": self._api.project}
        live, _ = self._records.obtain(GLOSSARY, item, bound, new.copy)
        self._update(GLOSSARY, live, fields)
        return Outcome(item.key, remote_id=live["id"])

    def write_term(self, item: Item, bound: Bindings) -> Outcome:
        glossary, fields = stored_id(bound[GLOSSARY_KEY]), item.body["fields"]
        new = stated(fields) | {"glossaryIdentifier": glossary}
        live, is_new = self._records.obtain(TERM, item, bound, new.copy, glossary)
        if not is_new:
            self._update(TERM, live, fields)
        ids = {name: self._id_of(name, bound, glossary) for name in item.body["parents"]}
        held, ours = _relations(live), [each for each in ids.values() if each]
        theirs = [e for e in held.get("isA", ()) if e not in ours and not self._is_ours(e, live)]
        parents = [*theirs, *ours][:MOST_PARENTS]
        self._relate(live, held | {"isA": parents})
        left = ", ".join(name for name, each in ids.items() if each not in parents)
        why = f"a term takes {MOST_PARENTS} parents, which must be published before it"
        return Outcome(item.key, message=left and f"no isA to {left}: {why}", remote_id=live["id"])

    def retire(self, binding: Binding) -> Outcome:
        if live := self._records.ours(GLOSSARY, binding):
            hits = self._records.index(TERM, live["id"], fresh=True).hits
            if term := next(filter(None, (self._records.get(TERM, h["id"]) for h in hits)), None):
                raise Refused(f"DataZone deletes only an empty glossary, and it has {term['name']}")
            self._update(GLOSSARY, live, _DISABLED)
            try:
                self._records.delete(GLOSSARY, live["id"])
            except Refused:
                self._update(GLOSSARY, live | _DISABLED, {"status": live["status"]})
                raise
        return Outcome(binding.key)

    def retire_term(self, binding: Binding, *, withheld: bool) -> Outcome:
        live = self._records.ours(TERM, binding)
        if live is None or self._try_to_delete(live) is None:
            return Outcome(binding.key)
        with suppress(Refused):  # then so is the deletion, which tells why
            self._unlink(live)
        self._update(TERM, live, _DISABLED)
        if (refusal := self._try_to_delete(live)) is None:
            return Outcome(binding.key)
        if not withheld:
            raise Refused(f"it is disabled, but cannot be deleted while in use ({refusal})")
        name = f"Retired {live['id']}"
        self._update(TERM, live, {"name": name, "shortDescription": "-", "longDescription": "-"})
        message = f"DataZone would not delete it ({refusal}), so it is emptied and named '{name}'"
        return Outcome(binding.key, message=message)

    def _try_to_delete(self, term: Body) -> Refused | None:
        try:
            self._records.delete(TERM, term["id"])
        except Refused as refusal:
            return refusal
        return None

    def _id_of(self, name: str, bound: Bindings, glossary: str) -> str | None:
        stored = stored_id(bound.get(TERM.key(name)))
        return stored or self._records.index(TERM, glossary).ours.get(name)

    def _is_ours(self, term_id: str, beside: Body) -> bool:
        """A relation has no author, so those between two of our terms count as ours."""
        term = self._records.get(TERM, term_id)
        if term is None:
            return True  # nobody's, and DataZone would not take it back
        is_marked = self._records.owner.name_on(TERM, term) is not None
        return is_marked and term["glossaryId"] == beside["glossaryId"]

    def _unlink(self, term: Body) -> None:
        """Drop the relations between it and our other terms, at both ends."""
        with self._unlinking:
            hits = self._records.index(TERM, term["glossaryId"], fresh=True).hits
            near = {each for ids in _relations(term).values() for each in ids}
            near |= {h["id"] for h in hits if any(term["id"] in i for i in _relations(h).values())}
            ours = {each for each in near if self._is_ours(each, term)}
            for one, others in [*((each, {term["id"]}) for each in ours), (term["id"], ours)]:
                if live := self._records.get(TERM, one):
                    held = _relations(live)
                    self._relate(live, {how: list(set(held[how]) - others) for how in held})

    def _relate(self, term: Body, relations: Body) -> None:
        wanted = _relations({"termRelations": relations})
        if wanted == _relations(term):
            return
        self._api.call("update_glossary_term", identifier=term["id"], termRelations=wanted)
        # An empty list cannot be sent, and AWS does not say that leaving it out clears it.
        emptied = _relations(term).keys() - wanted.keys()
        if emptied and emptied & _relations(self._records.get(TERM, term["id"]) or {}).keys():
            raise Refused(f"DataZone kept the last relation of {term['name']}; remove it there")

    def _update(self, kind: Kind, live: Body, fields: Body) -> None:
        if changed := {key: value for key, value in fields.items() if live.get(key, "") != value}:
            self._api.call(f"update_{kind.noun}", identifier=live["id"], **changed)
