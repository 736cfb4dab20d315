"""Signals and tags as classifications. Nothing here connects."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

from provisa_dagster.catalogs.atlas import kinds
from provisa_dagster.catalogs.atlas.names import type_name
from provisa_dagster.catalogs.protocol import Body, Item
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Signal, SignalKind, Snapshot, Tag

_PREFIX = "provisa_"
_TAG_PREFIX = f"{_PREFIX}tag_"
_SIGNAL_TYPES = {f"{_PREFIX}{kind}" for kind in get_args(SignalKind)}
_MEANINGS = {
    "masked": "Some roles are served this column masked.",
    "rls_restricted": "Some roles are served only some of these rows.",
    "visibility_restricted": "Some roles are not served this at all.",
}
_SIGNAL_ATTRIBUTES = ("restrictedRoles", "rules")
_TAG_ATTRIBUTES = ("meaning", "values", "reason", "expiresOn")

Classified = dict[str, dict[str, str | None]]
"""The attributes of each classification on one entity, by its type's name."""


def is_ours(name: str) -> bool:
    """Atlas records no author for a classification, so the name is all there is to go by."""
    return name in _SIGNAL_TYPES or name.startswith(_TAG_PREFIX)


def items(snapshot: Snapshot) -> Iterator[Item]:
    """The types in use. All orgs share them, so they say nothing of any one model."""
    for kind in sorted({signal.signal for signal in snapshot.signals}):
        yield _type(f"{_PREFIX}{kind}", _MEANINGS[kind], _SIGNAL_ATTRIBUTES)
    columns = (column for table in snapshot.tables for column in table.columns)
    tagged = [each.tags for things in (snapshot.sources, snapshot.tables) for each in things]
    used = {tag.id for tags in (*tagged, *(column.tags for column in columns)) for tag in tags}
    for tag_id in sorted(used):
        meaning = "A tag of the governed data model."
        yield _type(_tag_type(tag_id), meaning, _TAG_ATTRIBUTES, mentions.tag(tag_id))


def _type(name: str, description: str, attributes: Iterable[str], *named: str) -> Item:
    text = {"typeName": "string", "isOptional": True, "cardinality": "SINGLE"}
    body = {
        "name": name,
        "description": description,
        "superTypes": [],
        "attributeDefs": [{"name": each, **text} for each in attributes],
    }
    key = kinds.key(kinds.CLASSIFICATION, name)
    return Item(key, kinds.CLASSIFICATION, body, name, frozenset(named), locks=("types",))


def _tag_type(tag_id: str) -> str:
    return _TAG_PREFIX + type_name(tag_id)


def classified(snapshot: Snapshot, tags: Sequence[Tag], signals: Sequence[Signal]) -> Classified:
    """An entity holds one classification of a type, so several rules or values share it."""
    held: Classified = {}
    for kind in dict.fromkeys(signal.signal for signal in signals):
        alike = [signal for signal in signals if signal.signal == kind]
        held[f"{_PREFIX}{kind}"] = {
            "restrictedRoles": _joined(role for each in alike for role in each.restricted_roles),
            "rules": json.dumps([_rule(each) for each in alike], ensure_ascii=False),
        }
    for tag_id in dict.fromkeys(tag.id for tag in tags):
        uses = [tag for tag in tags if tag.id == tag_id]
        held[_tag_type(tag_id)] = {
            "meaning": _joined(each.description for each in snapshot.tags if each.id == tag_id),
            "values": _joined(each.parameter for each in uses),
            "reason": _joined(each.reason for each in uses),
            "expiresOn": _joined(each.expires_on for each in uses),
        }
    return held


def _rule(signal: Signal) -> Body:
    return {
        "ruleId": signal.rule_id,
        "restrictedRoles": signal.restricted_roles,
        "exemptRoles": signal.exempt_roles,
    }


def _joined(texts: Iterable[str | None]) -> str | None:
    return ", ".join(dict.fromkeys(filter(None, texts))) or None


def as_sent(wanted: Classified) -> list[Body]:
    # Left to propagate, `masked` would flow along lineage to views that are not masked.
    return [
        {"typeName": name, "attributes": attributes, "propagate": False}
        for name, attributes in wanted.items()
    ]


@dataclass(frozen=True, slots=True)
class Changes:
    added: list[Body]
    changed: list[Body]
    removed: list[str]


def changes(wanted: Classified, live: Body) -> Changes:
    """What makes our classifications on a live entity the wanted ones."""
    held = {
        each["typeName"]: each
        for each in live.get("classifications") or ()
        if is_ours(each["typeName"]) and each.get("entityGuid", live["guid"]) == live["guid"]
    }
    sent = as_sent(wanted)
    return Changes(
        added=[each for each in sent if each["typeName"] not in held],
        changed=[
            each | {"validityPeriods": now.get("validityPeriods")}
            for each in sent
            if (now := held.get(each["typeName"])) and _differs(each["attributes"], now)
        ],
        removed=[name for name in held if name not in wanted],
    )


def _differs(attributes: Body, live: Body) -> bool:
    held = live.get("attributes") or {}
    return bool(live.get("propagate")) or any(held.get(k) != v for k, v in attributes.items())
