"""The small shapes that several aspects share. Authors and times are added when writing."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from provisa_dagster.catalogs.datahub import urns
from provisa_dagster.catalogs.datahub.urns import Urns
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.snapshot.types import Person, Signal, Tag

LIVE = {"removed": False}


def stated(**values: Any) -> Body:
    """DataHub takes no null, and what is empty need not be sent."""
    return {key: value for key, value in values.items() if value not in (None, "", [], (), {})}


def facts(record: Any) -> Body:
    """A record of the snapshot, for a place that holds JSON."""
    return asdict(record, dict_factory=lambda pairs: stated(**dict(pairs)))


def properties(**values: Any) -> dict[str, str]:
    """Custom properties hold only text, so any other value is written as JSON."""
    return {
        f"provisa{key}": value if isinstance(value, str) else _json(value)
        for key, value in stated(**values).items()
    }


def global_tags(names: Urns, tags: Iterable[Tag], signals: Iterable[Signal] = ()) -> Body:
    """An association's context holds the parameters, or the rules and roles, behind it."""
    details: dict[str, list[Body]] = {}
    for tag in tags:
        detail = stated(parameter=tag.parameter, reason=tag.reason, expiresOn=tag.expires_on)
        details.setdefault(names.tag(tag.id), []).extend([detail] if detail else [])
    for signal in signals:
        details.setdefault(names.signal(signal.signal), []).append(
            {
                "ruleId": signal.rule_id,
                "restrictedRoles": signal.restricted_roles,
                "exemptRoles": signal.exempt_roles,
            }
        )
    return stated(
        tags=[
            stated(tag=urn, context=_json({"provisa": each}) if each else None)
            for urn, each in details.items()
        ]
    )


def owners(duty: str, holder: str | None, people: Iterable[Person]) -> list[Body]:
    """The people that a holder stands for. With none, an address is a user and a role a group."""
    found = [urns.user(person.handle) for person in people]
    if holder and not found:
        found = [urns.user(holder) if "@" in holder else urns.group(holder)]
    return [{"owner": urn, "type": duty} for urn in dict.fromkeys(found)]


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
