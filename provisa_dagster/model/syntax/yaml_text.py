"""Builds plain data straight from libyaml's events, several times faster than `yaml.load`."""

from collections.abc import Callable
from typing import Any

import yaml

from provisa_dagster.model.syntax.faults import (
    MAX_ALIASED_VALUES,
    MAX_DEPTH,
    TOO_DEEP,
    Fault,
    Unreadable,
    duplicate_key,
)
from provisa_dagster.model.syntax.scalars import unquoted

MERGE = "<<"

_STANDARD = "tag:yaml.org,2002:"
_TEXT_TAGS = {"!", f"{_STANDARD}str", f"{_STANDARD}timestamp"}
_OTHER_TAGS = {_STANDARD + name for name in ("int", "float", "bool", "null", "map", "seq", "merge")}
_CHARACTERS_PER_VALUE = 64

# What the innermost open collection waits for, when that is not the value of a key.
_ITEM, _KEY = object(), object()


def events(content: bytes) -> Callable[[], Any]:
    """Gives the next event at each call, then None. libyaml reads BOMs and UTF-16 itself."""
    next_event: Callable[[], Any] = yaml.CBaseLoader(content).get_event
    return next_event


def parse_yaml(content: bytes, faults: list[Fault]) -> Any:
    try:
        documents = [each for each in _Builder(faults).build(events(content)) if each is not None]
    except yaml.MarkedYAMLError as error:
        raise _broken(error) from None
    except yaml.reader.ReaderError as error:
        raise Unreadable(
            f"This is not readable text ({error.reason}). Save the file as UTF-8.",
            content.count(b"\n", 0, error.position) + 1,
        ) from None
    if len(documents) > 1:
        raise Unreadable("This holds several YAML documents. Remove the '---' between them.")
    return documents[0] if documents else None


def _broken(error: yaml.MarkedYAMLError) -> Unreadable:
    """libyaml's `problem` and `context` are fixed phrases, so they hold nothing of the text."""
    line = error.problem_mark.line + 1 if error.problem_mark else None
    if "exceeded" in str(error.problem):  # libyaml reads ahead, and met its own bound on nesting
        return Unreadable(TOO_DEEP, line)
    message = f"Broken YAML: {error.problem}"
    if error.context and error.context_mark:
        message += f" {error.context} that starts on line {error.context_mark.line + 1}"
    remedy = "Check the indentation (spaces, not tabs), the brackets and the quotes."
    return Unreadable(f"{message}. {remedy}", line)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _Unquoted(dict[str, str | None]):
    """Reads each distinct scalar once, and lets all its occurrences share one string."""

    def __missing__(self, text: str) -> str | None:
        value = self[text] = unquoted(text)
        return value


class _Builder:
    def __init__(self, faults: list[Fault]) -> None:
        self._faults = faults
        self._anchors: dict[str, Any] = {}
        self._measures: dict[int, tuple[Any, int, int]] = {}
        self._aliased = 0

    def build(self, next_event: Callable[[], Any]) -> list[Any]:  # noqa: C901
        """One loop with no call per scalar: most of the time of a load is spent here."""
        scalar, alias = yaml.ScalarEvent, yaml.AliasEvent
        mapping_start, mapping_end = yaml.MappingStartEvent, yaml.MappingEndEvent
        list_start, list_end = yaml.SequenceStartEvent, yaml.SequenceEndEvent
        plain = _Unquoted()
        documents: list[Any] = []
        outer: list[tuple[Any, Any, Any]] = []
        node: Any = documents
        awaited: Any = _ITEM
        for event in iter(next_event, None):
            kind = type(event)
            if kind is scalar:
                value = plain[event.value] if event.implicit[0] else event.value
                if event.tag or event.anchor:
                    value = self._marked(event, value)
            elif kind is mapping_start or kind is list_start:
                outer.append((node, awaited, event))
                if len(outer) > MAX_DEPTH:
                    raise Unreadable(TOO_DEEP, _line(event))
                node, awaited = ({}, _KEY) if kind is mapping_start else ([], _ITEM)
                continue
            elif kind is mapping_end or kind is list_end:
                value = node
                node, awaited, event = outer.pop()
                if kind is mapping_end and MERGE in value:
                    value = _merged(value, event)
                if event.tag or event.anchor:
                    value = self._marked(event, value)
            elif kind is alias:
                value = self._expanded(event, len(outer))
            else:
                continue

            if awaited is _KEY:
                awaited = value if type(value) is str else _key_text(event, value)
                if awaited in node:
                    self._faults.append(duplicate_key(awaited, _line(event)))
            elif awaited is _ITEM:
                node.append(value)
            else:
                node[awaited] = value
                awaited = _KEY
        return documents

    def _marked(self, event: Any, value: Any) -> Any:
        """The value of a node that has a tag or an anchor."""
        if event.tag and event.tag not in _TEXT_TAGS | _OTHER_TAGS:
            raise Unreadable(
                "YAML tags are not supported. Put a value that starts with '!' in quotes.",
                _line(event),
            )
        if event.tag and isinstance(event, yaml.ScalarEvent):
            value = event.value if event.tag in _TEXT_TAGS else unquoted(event.value)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _expanded(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise Unreadable(
                "This alias has no finished anchor above it. "
                "If it is text that starts with '*', put it in quotes.",
                _line(event),
            )
        value = self._anchors[event.anchor]
        size, height = self._measure(value)
        self._aliased += size
        if self._aliased > MAX_ALIASED_VALUES:
            raise Unreadable(
                f"Aliases expand to more than {MAX_ALIASED_VALUES:,} values, which is the limit.",
                _line(event),
            )
        if depth + height > MAX_DEPTH:
            raise Unreadable(TOO_DEEP, _line(event))
        return value

    def _measure(self, value: Any) -> tuple[int, int]:
        """How many values it would be if written out, and how many levels."""
        if not isinstance(value, dict | list):
            return 1 + len(value or "") // _CHARACTERS_PER_VALUE, 0
        if id(value) not in self._measures:
            inner = [*map(self._measure, value.values() if isinstance(value, dict) else value)]
            size = 1 + sum(size for size, _ in inner)
            height = 1 + max((height for _, height in inner), default=0)
            # The value is kept so that its id cannot pass to another.
            self._measures[id(value)] = value, size, height
        return self._measures[id(value)][1:]


def _key_text(event: Any, value: Any) -> str:
    if isinstance(value, dict | list):
        raise Unreadable(
            "A key must be text. Put a value that starts with '{' or '[' in quotes.", _line(event)
        )
    return str(getattr(event, "value", value))


def _merged(mapping: dict[str, Any], event: Any) -> dict[str, Any]:
    """A mapping's own keys win over merged ones, and an earlier merge over a later."""
    merged = mapping.pop(MERGE)
    for base in merged if isinstance(merged, list) else [merged]:
        if not isinstance(base, dict):
            raise Unreadable("The merge key '<<' takes a mapping or a list of them.", _line(event))
        for key, value in base.items():
            mapping.setdefault(key, value)
    return mapping
