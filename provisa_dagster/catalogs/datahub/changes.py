"""What to send so that one entity equals its item, or is emptied. Pure."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from provisa_dagster.catalogs.datahub import kinds, locks, urns
from provisa_dagster.catalogs.datahub.kinds import KINDS
from provisa_dagster.catalogs.datahub.marks import Owner, claims_in
from provisa_dagster.catalogs.datahub.merge import Merger
from provisa_dagster.catalogs.datahub.proposals import Live, proposals
from provisa_dagster.catalogs.datahub.respelling import Respelling
from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome, Status

_DEFINING = ("schemaMetadata", "tagProperties")
_MOST_NAMED = 10
_REMEMBERED = "emptied of all we wrote, but DataHub keeps its URN and its earlier aspect versions"


@dataclass(frozen=True, slots=True)
class Change:
    outcome: Outcome
    """What to report once the proposals are stored."""
    proposals: tuple[Body, ...] = ()


@dataclass(frozen=True, slots=True)
class Editor:
    owner: Owner
    adopts: bool
    stamp: Body
    name_of: Callable[[str], str | None]
    """What an owner's URN is read back as."""

    def write(self, item: Item, live: Live, respelling: Respelling) -> Change:
        if item.kind != kinds.ATTACHED and not self.adopts and self.is_foreign(item.kind, live):
            return Change(Outcome.not_ours(item.key))
        wanted = self._with_owners(respelling.aspects(item.body), item, live)
        if locked := item.body.get("locked"):
            is_copy = item.kind == kinds.TABLE
            wanted = (locks.copy_as_locked if is_copy else locks.annotations_as_locked)(
                wanted, live
            )
        merger, sent = self._edit(item.kind, live, wanted, item)
        ours = wanted.get("datasetProperties", {}).get("description")
        edited = live["editableDatasetProperties"].get("description")
        if ours and edited not in (None, "", ours) and not (locked or merger.prevails):
            merger.overruled.append("")
        overruled = [f"column {path}" if path else "the table" for path in merger.overruled]
        warnings = (
            left_out(respelling.lacking),
            _listed("a description edited in DataHub is shown in place of ours for", overruled),
        )
        message = "; ".join(filter(None, warnings))
        return Change(Outcome(item.key, message=message, remote_id=live.urn), sent)

    def retire(self, binding: Binding, live: Live, *, withheld: bool) -> Change:
        """Always emptied: what a soft-deleted asset still named might be withheld later."""
        kind = KINDS[binding.kind]
        if binding.kind != kinds.ATTACHED:
            if self.is_foreign(binding.kind, live):
                return Change(Outcome(binding.key, Status.NOT_OURS))
            if not live[kind.marked_in]:
                return Change(Outcome(binding.key))
        _, sent = self._edit(binding.kind, live, dict(kind.emptied), None)
        warns = withheld and sent and binding.kind not in (kinds.TAG, kinds.NODE)
        return Change(Outcome(binding.key, message=_REMEMBERED if warns else ""), sent)

    def is_foreign(self, kind: str, live: Live) -> bool:
        marked = live[KINDS[kind].marked_in]
        exists = marked or any(live[aspect] for aspect in _DEFINING)
        return bool(exists) and self.owner.record_in(marked) is None

    def _with_owners(self, wanted: Body, item: Item, live: Live) -> Body:
        """A table's own, but for those whom a steward has made an owner under another URN."""
        if "owners" not in item.body:
            return wanted
        held = (each for each in live["ownership"].get("owners", ()) if not self.owner.wrote(each))
        present = {(self.name_of(each["owner"]) or "").casefold() for each in held}
        added = [
            {"owner": urns.user(name), "type": "TECHNICAL_OWNER"}
            for name in item.body["owners"]
            if name.casefold() not in present
        ]
        return wanted | {
            "ownership": {"owners": wanted.get("ownership", {}).get("owners", []) + added}
        }

    def _edit(
        self, kind: str, live: Live, wanted: Body, item: Item | None
    ) -> tuple[Merger, tuple[Body, ...]]:
        marked_in = KINDS[kind].marked_in
        record = self.owner.record_in(live[marked_in]) or {}
        unlocked = bool(item and record.get("locked") and not item.body.get("locked"))
        merger = Merger(self.owner, self.stamp, claims_in(record), prevails=unlocked)
        merged = {
            aspect: merger.merge(aspect, live[aspect], wanted.get(aspect, {}))
            for aspect in KINDS[kind].written
            if aspect != marked_in or kind not in (kinds.TAG, kinds.ATTACHED)
        }
        if unlocked and kind == kinds.TABLE:
            merged |= locks.edits_given_up(wanted, live)
        detaching = item is None and kind == kinds.ATTACHED
        mark = {} if detaching else self.owner.mark(item, merger.claims)
        merged[marked_in] = merger.marked(marked_in, merged.get(marked_in, live[marked_in]), mark)
        return merger, tuple(proposals(live, merged))


def left_out(lacking: Iterable[str]) -> str:
    return _listed("left out, since DataHub does not hold it:", list(lacking))


def _listed(start: str, names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
    return f"{start} {', '.join(names[:_MOST_NAMED])}{more}" if names else ""
