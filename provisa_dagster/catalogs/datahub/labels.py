"""The names of tags, terms and owners, since the id in a URN need not be one."""

from collections.abc import Iterable
from urllib.parse import unquote

from provisa_dagster.catalogs.datahub import urns
from provisa_dagster.catalogs.datahub.api import Api
from provisa_dagster.catalogs.datahub.marks import Owner
from provisa_dagster.catalogs.datahub.proposals import Live

_NAMED_IN = {
    "tag": ("tagProperties", "status"),
    "glossaryTerm": ("glossaryTermInfo", "status"),
    "glossaryNode": ("glossaryNodeInfo",),
    "corpuser": ("corpUserInfo",),
}


class Labels:
    """It remembers what it reads, so it lasts for one connection."""

    def __init__(self, api: Api, owner: Owner) -> None:
        self._api = api
        self._owner = owner
        self._known: dict[str, Live] = {}

    def learn(self, wanted: Iterable[str]) -> None:
        """Read them in batches, ahead of `name`."""
        unknown = [urn for urn in dict.fromkeys(wanted) if urn not in self._known]
        for entity, aspects in _NAMED_IN.items():
            of_type = (urn for urn in unknown if urns.entity_type(urn) == entity)
            self._known.update(self._api.read(entity, of_type, aspects))

    def name(self, urn: str) -> str | None:
        """None for one that is deleted, and for a signal."""
        live = self._read(urn)
        if live["status"].get("removed") or urn.startswith(self._signals):
            return None
        if self._owner.record_in(live["glossaryTermInfo"]) is not None:
            return _own_name(live)
        chain = {urn: live}
        while (parent := _parent(live)) and parent not in chain:
            live = chain[parent] = self._read(parent)
        return ".".join(map(_own_name, reversed(chain.values())))

    @property
    def _signals(self) -> str:
        return f"urn:li:tag:{self._owner.namespace}.signal."

    def _read(self, urn: str) -> Live:
        self.learn([urn])
        return self._known.get(urn) or Live(urn)


def _own_name(live: Live) -> str:
    stated = (each.get("email") or each.get("name") for each in live.aspects.values())
    return next(filter(None, stated), None) or unquote(live.urn.split(":", 3)[3])


def _parent(live: Live) -> str | None:
    return (live["glossaryTermInfo"] or live["glossaryNodeInfo"]).get("parentNode")
