"""Finds a record by its stored id, else by our mark, else by its unique name; or creates it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from provisa_dagster.catalogs.datazone import text
from provisa_dagster.catalogs.datazone.api import CONFLICT, Api
from provisa_dagster.catalogs.datazone.kinds import ASSET, GLOSSARY, TERM, Form, Kind, model_name
from provisa_dagster.catalogs.datazone.marks import Owner, mark_on
from provisa_dagster.catalogs.polling import StillRunning, follow
from provisa_dagster.catalogs.protocol import Binding, Bindings, Body, Item, Outcome
from provisa_dagster.names import uris
from provisa_dagster.transport.failures import Refused, Unavailable

_IN_GLOSSARY = "BusinessGlossaryTermForm.businessGlossaryId"


class NotOurs(Exception):
    """The record lacks our mark, and we may not take it over."""


def outcome_of(key: str, work: Callable[[], Outcome]) -> Outcome:
    """One record's failure is not that of the others in its batch."""
    try:
        return work()
    except NotOurs:
        return Outcome.not_ours(key)
    except (Refused, Unavailable) as failure:
        return Outcome.failed(key, failure)


@dataclass
class Index:
    """What one search showed. It lags, so a hit is only a lead, and a miss proves nothing."""

    asked_at: float
    hits: list[Body] = field(default_factory=list)
    ours: dict[str, str] = field(default_factory=dict)
    """Ids, by the model's name."""
    taken: dict[str, str] = field(default_factory=dict)
    """Ids, by unique name."""


def stored_id(binding: Binding | None) -> str:
    """A product's binding has the id of its listing too, after a slash."""
    return ((binding and binding.remote_id) or "").partition("/")[0]


class Records:
    def __init__(self, api: Api, owner: Owner) -> None:
        self.api = api
        self.owner = owner
        self._indexes: dict[tuple[str, str], Index] = {}
        self._searching = threading.Lock()
        self._deleted: set[str] = set()
        self._patient_until: float | None = None

    def get(self, kind: Kind, record_id: str | None) -> Body | None:
        return self.api.get(f"get_{kind.noun}", identifier=record_id) if record_id else None

    def delete(self, kind: Kind, record_id: str) -> None:
        self.api.get(f"delete_{kind.noun}", identifier=record_id)
        self._deleted.add(record_id)

    def index(self, kind: Kind, glossary: str = "", *, fresh: bool = False) -> Index:
        since = time.monotonic() if fresh else float("-inf")
        with self._searching:
            index = self._indexes.get((kind.name, glossary))
            if index is None or index.asked_at <= since:
                index = self._indexes[kind.name, glossary] = self._search(kind, glossary)
            return index

    def ours(self, kind: Kind, binding: Binding) -> Body | None:
        name = model_name(binding.key)
        live = self.get(kind, stored_id(binding))
        if live is None and (self.api.project or kind in (GLOSSARY, TERM)):
            within = self.index(GLOSSARY).ours.values() if kind is TERM else [""]
            leads = (self.get(kind, self.index(kind, each).ours.get(name)) for each in within)
            live = next(filter(None, leads), None)
        if live and self.owner.name_on(kind, live) != name:
            raise NotOurs
        return live

    def obtain(
        self, kind: Kind, item: Item, bound: Bindings, new: Callable[[], Body], glossary: str = ""
    ) -> tuple[Body, bool]:
        """The item's live record, and whether it had to be created, from what `new` gives."""
        name, unique = model_name(item.key), item.body["fields"][kind.unique]
        live = self.get(kind, stored_id(bound.get(item.key)))
        # DataZone never reuses an id, so the record is ours even if an edit took the mark off.
        if live and (mark_on(kind, live) is None or self.owner.name_on(kind, live) == name):
            return live, False
        live = self._look_up(kind, name, unique, self.index(kind, glossary))
        if live and self.owner.name_on(kind, live) not in (None, name):
            # Something else of ours had this name first, and has been renamed or is to be retired.
            unique, live = text.told_apart(unique, name, kind.longest_unique), None
        if live is None:
            fields = new() | {kind.unique: unique}
            try:
                return self.api.call(f"create_{kind.noun}", **fields), True
            except Refused as refusal:
                if refusal.status != CONFLICT:
                    raise
                live = self._await_holder(kind, name, unique, glossary, refusal)
        adoptable = self.owner.adopt and mark_on(kind, live) is None
        if not adoptable and self.owner.name_on(kind, live) != name:
            raise NotOurs
        return live, False

    def _look_up(self, kind: Kind, name: str, unique: str, index: Index) -> Body | None:
        return self.get(kind, index.ours.get(name)) or self.get(kind, index.taken.get(unique))

    def _await_holder(
        self, kind: Kind, name: str, unique: str, glossary: str, conflict: Refused
    ) -> Body:
        """All conflicts of a publish share one wait."""
        now = time.monotonic()
        self._patient_until = self._patient_until or now + self.api.settings.index_wait_seconds
        left = self._patient_until - now

        def holder() -> Body | None:
            return self._look_up(kind, name, unique, self.index(kind, glossary, fresh=left > 0))

        try:
            return follow(holder, what="the search", seconds=left, longest_wait=5)
        except StillRunning:
            raise Refused(
                f"'{unique}' is taken in the domain, by nothing that a search of the project shows "
                f"({conflict}); if another project has it, choose another `namespace`, and "
                "otherwise publish again once DataZone has indexed it"
            ) from None

    def _search(self, kind: Kind, glossary: str) -> Index:
        index = Index(time.monotonic())
        scope = self._scope(kind, glossary)
        for hit in self.api.found("search", searchScope=kind.noun.upper(), **scope):
            record = {"id": hit.get("identifier"), **hit, **hit.get("additionalAttributes", {})}
            if record["id"] in self._deleted or record.get("glossaryId", "") != glossary:
                continue
            unique = record.get(kind.unique, "")
            if kind is ASSET and not unique.startswith(uris.domain(self.owner.org, "")):
                continue
            if isinstance(kind.marked_in, Form) and mark_on(kind, record) is None:
                record = self.get(kind, record["id"]) or record  # only assets' hits have forms
            index.hits.append(record)
            index.taken[unique] = record["id"]
            if name := self.owner.name_on(kind, record):
                index.ours[name] = record["id"]
        return index

    def _scope(self, kind: Kind, glossary: str) -> Body:
        if kind is TERM:
            return {"filters": {"filter": {"attribute": _IN_GLOSSARY, "value": glossary}}}
        if kind is GLOSSARY:
            return {}
        if self.api.project is None:
            raise Refused("DataZone is searched by project; add a target with datazone_project_id")
        forms = {"additionalAttributes": ["FORMS"]} if kind is ASSET else {}
        return {"owningProjectIdentifier": self.api.project, **forms}
