"""What Atlan has no attribute for, as lines beneath an asset's description. Pure."""

import json
from collections.abc import Iterable, Iterator, Mapping

from provisa_dagster.snapshot.types import Part, Signal, Snapshot, Tag

HEADING = "From the governed data model:"


def described(prose: str | None, *groups: Iterable[str]) -> str | None:
    lines = [f"- {line}" for group in groups for line in group]
    below = "\n".join([HEADING, *lines]) if lines else None
    return "\n\n".join(filter(None, (prose, below))) or None


def labelled(values: Mapping[str, object]) -> Iterator[str]:
    for label, value in values.items():
        if value not in (None, "", [], {}):
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            yield f"{label}: {text}"


def of_signals(signals: Iterable[Signal]) -> Iterator[str]:
    for each in signals:
        restricted, exempt = ", ".join(each.restricted_roles), ", ".join(each.exempt_roles)
        yield f"{each.signal} for [{restricted}], not for [{exempt}], by rule {each.rule_id}"


def of_tags(snapshot: Snapshot, tags: Iterable[Tag]) -> Iterator[str]:
    """Only of those that say more than their name."""
    for tag in tags:
        meaning = next((each.description for each in snapshot.tags if each.id == tag.id), None)
        use = {"value": tag.parameter, "reason": tag.reason, "until": tag.expires_on}
        if text := "; ".join(labelled({"meaning": meaning} | use)):
            yield f"Tag {tag.id} ({text})"


def of_parts(parts: Iterable[Part], above: str = "") -> Iterator[str]:
    for part in parts:
        told = ", ".join(filter(None, (part.type, part.alias, part.description)))
        yield f"Field {above}{part.name}: {told}"
        yield from of_parts(part.parts, f"{above}{part.name}.")


def prose_in(description: str | None) -> str:
    return (description or "").partition(HEADING)[0].rstrip()


def with_prose(description: str | None, prose: str) -> str:
    """Our lines as in `description`, beneath other words."""
    lines = "".join((description or "").partition(HEADING)[1:])
    return "\n\n".join(filter(None, (prose, lines)))
