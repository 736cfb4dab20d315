"""Finds what carries our mark, and empties and archives what should go."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from provisa_dagster.catalogs.atlan import kinds
from provisa_dagster.catalogs.atlan.api import AtlanApi
from provisa_dagster.catalogs.atlan.changes import difference, emptied, update
from provisa_dagster.catalogs.atlan.directory import Directory
from provisa_dagster.catalogs.atlan.marks import MARK, Owner, memo_of
from provisa_dagster.catalogs.atlas.kinds import key
from provisa_dagster.catalogs.atlas.merge import is_live, linked, name_of
from provisa_dagster.catalogs.protocol import Binding, Body, Outcome, Status

_HISTORY = (
    "it was emptied and archived, but its qualified name, Atlan's activity log and what stewards "
    "wrote on it stay readable until an admin purges it"
)
_RETIRED_TYPES = {name: kind for kind, name in kinds.TYPES.items() if kind != kinds.CONNECTION}
_NAME_STAYS = (kinds.SOURCE, kinds.SCHEMA, kinds.TABLE, kinds.VIEW)


@dataclass(frozen=True)
class Retirer:
    api: AtlanApi
    directory: Directory
    owner: Owner

    def owned(self) -> list[Binding]:
        """Leaves out what this publish wrote, which the engine has bound already."""
        written = {each["guid"] for each in self.directory.written.values()}
        hits = filter(_is_unretired, self.api.search({MARK: self.owner.mark}))
        confirmed = self.api.read(hit["guid"] for hit in hits if hit["guid"] not in written)
        ours = filter(self.owner.owns, confirmed.values())
        return [_binding(live) for live in ours if _is_unretired(live)]

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterator[Outcome]:
        """Also empties what is merely gone, since nobody would if it were withheld later."""
        kind = bindings[0].kind
        found = self.directory.find(kind, {each.key: each.remote_id for each in bindings})
        tag_ids = set(self.directory.our_tags().values())
        emptying, archiving, outcomes = [], [], []
        for binding in bindings:
            live = found.get(binding.key)
            if live is None or not self.owner.owns(live):
                yield Outcome(binding.key, Status.NOT_OURS if live else Status.DONE)
                continue
            contents = [end for link in kinds.CONTENTS.get(kind, ()) for end in linked(live, link)]
            stays = bool(contents) and is_live(live)
            if changes := difference(emptied(kind, live, stays=stays), live, tag_ids):
                emptying.append(update(live, changes))
            if stays:
                held = contents[0].get("displayText") or contents[0]["guid"]
                message = f"the {kind} was left in Atlan, since it still holds {held}"
            else:
                archiving += [live["guid"]] if changes or is_live(live) else []
                message = _HISTORY if withheld and kind in _NAME_STAYS else ""
            outcomes.append(Outcome(binding.key, message=message))
        self.api.save(emptying)
        self.api.archive(archiving)
        yield from outcomes


def _is_unretired(entity: Body) -> bool:
    """What a steward archived has yet to be emptied."""
    return entity["typeName"] in _RETIRED_TYPES and (is_live(entity) or "about" in memo_of(entity))


def _binding(live: Body) -> Binding:
    kind, name = _RETIRED_TYPES[live["typeName"]], name_of(live)
    about = memo_of(live).get("about")
    if about is None:  # it was emptied, and then archiving it failed
        return Binding(key(kind, name), kind, name, live["guid"])
    mentions, needs = frozenset(about["mentions"]), tuple(about["needs"])
    return Binding(about["key"], kind, about["asset"], live["guid"], None, mentions, needs)
