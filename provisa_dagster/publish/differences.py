"""How two bodies differ, field by field. Pure."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

# What an entry of a list is known by, so that an inserted column is one line and not twenty.
_NAMING_KEYS = (
    "name",
    "fieldPath",
    "rule_id",
    "ruleId",
    "id",
    "property",
    "key",
    "qualifiedName",
    "urn",
)


@dataclass(frozen=True, slots=True)
class Difference:
    path: str
    change: Literal["add", "change", "remove"]
    before: Any = None
    after: Any = None


def differences(before: Any, after: Any, path: str = "") -> Iterator[Difference]:
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        yield from _by_key(before, after, f"{path}.{{}}" if path else "{}")
    elif isinstance(before, list) and isinstance(after, list):
        yield from _of_lists(before, after, path)
    else:
        yield Difference(path, "change", before, after)


def _by_key(before: dict[str, Any], after: dict[str, Any], pattern: str) -> Iterator[Difference]:
    prefix, _, suffix = pattern.rpartition("{}")
    for key in before | after:
        path = f"{prefix}{key}{suffix}"
        if key not in after:
            yield Difference(path, "remove", before=before[key])
        elif key not in before:
            yield Difference(path, "add", after=after[key])
        else:
            yield from differences(before[key], after[key], path)


def _of_lists(before: list[Any], after: list[Any], path: str) -> Iterator[Difference]:
    key = next((key for key in _NAMING_KEYS if _names(key, before) and _names(key, after)), None)
    if key is not None:
        then, now = ({entry[key]: entry for entry in each} for each in (before, after))
        found = list(_by_key(then, now, f"{path}[{{}}]"))
    else:
        then, now = ({json.dumps(e, sort_keys=True): e for e in each} for each in (before, after))
        found = [Difference(f"{path}[]", "remove", before=then[e]) for e in then if e not in now]
        found += [Difference(f"{path}[]", "add", after=now[e]) for e in now if e not in then]
    yield from found or [Difference(path, "change", "(one order)", "(another)")]


def _names(key: str, entries: list[Any]) -> bool:
    names = [entry.get(key) if isinstance(entry, dict) else None for entry in entries]
    return all(isinstance(name, str) for name in names) and len(set(names)) == len(names)
