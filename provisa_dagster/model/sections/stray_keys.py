"""Keys that nothing read. Most belong to other parts of Provisa; some are slips that would leak."""

import re
from collections.abc import Callable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any

from provisa_dagster.problems import KeyPath

_PROTECTIVE = {
    "draft",
    "includes",
    "mask",
    "mask_type",
    "masks",
    "native_filter_type",
    "object_fields",
    "rls_rules",
    "scope",
    "tag_assignments",
    "visible_to",
}
_CONFUSED = {
    "field": ("object_fields",),
    "isdraft": ("draft",),
    "masked": ("masks",),
    "masking": ("masks", "mask"),
    "objectfield": ("fields",),
    "parent": ("parent_domain_id", "parent_role_id"),
    "rl": ("rls_rules",),
    "rowrule": ("rls_rules",),
    "visibility": ("visible_to",),
}
_LOOKALIKES = {"federation_engine_host", "federation_engine_port"}
_MISPLACED = {*_PROTECTIVE, "hidden", "tags", "technical"}
_GOVERNED_KINDS = ("model", "product", "table", "view", "topic", "column", "field")
_FREE_FORM_KINDS = ("check", "threshold", "kwargs", "custom_properties")
_NOISE = re.compile(r"(_id|s)$|[\W_]")

Report = Callable[[KeyPath, str], None]


class Keys:
    """The keys written in, and those asked of, all the mappings of one kind."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self.asked: set[str] = set()
        self._first: dict[str, KeyPath] = {}

    def note(self, data: Mapping[str, Any], key: KeyPath) -> None:
        if not data.keys() <= self._first.keys():
            for name in data:
                self._first.setdefault(name, (*key, name))

    def report(self, data: Mapping[str, Any], fail: Report, warn: Report) -> None:
        """An error is reported wherever it occurs in `data`, a warning only the first time."""
        for name, key in self._first.items():
            if name in self.asked or name in _LOOKALIKES or self._kind in _FREE_FORM_KINDS:
                continue
            meant = self._meant(str(name))
            if meant in _PROTECTIVE:
                why = "Ignoring it could publish too much, so correct or remove it."
                for each in (key, *_alike(data, key, ())):
                    fail(each, f"Unknown key. Did you mean '{meant}'? {why}")
            elif meant:
                warn(key, f"The key '{name}' is ignored. Did you mean '{meant}'?")
            elif name in _MISPLACED and self._kind in _GOVERNED_KINDS:
                warn(key, f"The key '{name}' has no effect on a {self._kind}: it protects nothing.")
            elif self._kind == "view":
                warn(key, f"The key '{name}' is ignored.")

    def _meant(self, name: str) -> str | None:
        stem = _stem(name)
        for known in _CONFUSED.get(stem, ()):
            if known in self.asked:
                return known
        likeness, known = max(
            ((_likeness(stem, _stem(known)), known) for known in self.asked), default=(0, "")
        )
        return known if likeness >= 0.8 else None


def _alike(value: Any, key: KeyPath, above: KeyPath) -> Iterator[KeyPath]:
    """The written keys that differ from `key` only in their list indexes."""
    if not key:
        yield above
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _alike(item, key[1:], (*above, index))
    elif isinstance(value, dict) and key[0] in value:
        yield from _alike(value[key[0]], key[1:], (*above, key[0]))


def _stem(name: str) -> str:
    return _NOISE.sub("", name.lower())


def _likeness(one: str, other: str) -> float:
    if abs(len(one) - len(other)) > 2:
        return 0
    swapped = one != other and sorted(one) == sorted(other)
    return SequenceMatcher(None, one, other).ratio() + (0.05 if swapped else 0)
