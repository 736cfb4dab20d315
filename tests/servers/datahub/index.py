"""DataHub's search index, as far as its filters go."""

import re

from tests.servers.fake import Refusal


def _values(field, urn, aspects):
    held = {name: value for name, (value, _) in aspects.items()}
    match field:
        case "urn":
            return [urn]
        case "customProperties":
            maps = (value.get("customProperties", {}) for value in held.values())
            return [f"{key}={value}" for each in maps for key, value in each.items()]
        case "domains":
            return held.get("domains", {}).get("domains", [])
        case "parentDomain":
            return [held.get("domainProperties", {}).get("parentDomain")]
        case "documentationAttributionSources":
            entries = held.get("documentation", {}).get("documentations", ())
            return [each.get("attribution", {}).get("source") for each in entries]
    raise Refusal(400, f"this fake does not index {field}")


_CONDITIONS = {
    "EQUAL": lambda held, asked: held == asked,
    "START_WITH": lambda held, asked: held.lower().startswith(asked.lower()),
    "CONTAIN": lambda held, asked: asked.lower() in held.lower(),
}


def _meets(rule, urn, aspects):
    test = _CONDITIONS[rule.get("condition", "EQUAL")]
    held = _values(rule["field"], urn, aspects)
    met = any(test(each, asked) for each in held for asked in rule["values"])
    return met != rule.get("negated", False)


def hits(entities, asked):
    with_removed = asked.get("searchFlags", {}).get("includeSoftDeleted")
    for urn, aspects in sorted(entities.items()):
        kind = re.sub("(?=[A-Z])", "_", urn.split(":")[2]).upper()
        removed = "status" in aspects and aspects["status"][0]["removed"]
        if (asked.get("types") and kind not in asked["types"]) or (removed and not with_removed):
            continue
        if any(all(_meets(r, urn, aspects) for r in each["and"]) for each in asked["orFilters"]):
            yield urn
