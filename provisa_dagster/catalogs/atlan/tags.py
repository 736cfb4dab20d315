"""Signals and the model's tags as Atlan tags, by the names that people see. Pure."""

from collections.abc import Collection, Iterable, Iterator
from typing import get_args

from provisa_dagster.catalogs.atlan import kinds
from provisa_dagster.catalogs.atlas.kinds import key
from provisa_dagster.catalogs.protocol import Item
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Signal, SignalKind, Tag

PREFIX = "provisa_"
_OF_THE_MODEL = f"{PREFIX}tag_"


def named(tags: Iterable[Tag], signals: Iterable[Signal] = ()) -> list[str]:
    return sorted({_OF_THE_MODEL + tag.id for tag in tags} | {PREFIX + s.signal for s in signals})


def mentioned(name: str) -> list[str]:
    is_the_models = name.startswith(_OF_THE_MODEL)
    return [mentions.tag(name.removeprefix(_OF_THE_MODEL))] if is_the_models else []


def items(used: Collection[str]) -> Iterator[Item]:
    """All orgs of a tenant share a tag, so it says nothing of any one model but its name."""
    signals = {PREFIX + kind for kind in get_args(SignalKind)}
    for name in sorted(used):
        body = {
            "category": "CLASSIFICATION",
            "name": name,
            "displayName": name,
            "description": "Set from the governed data model. The asset's description says more.",
            "options": {"color": "Red" if name in signals else "Gray"},
        }
        mentioning = frozenset(mentioned(name))
        yield Item(key(kinds.TAG, name), kinds.TAG, body, name, mentioning, locks=(kinds.TAG,))
