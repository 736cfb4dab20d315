"""The line of each key. It takes a second pass over the text, so it is found on demand."""

from collections.abc import Callable
from typing import Any

import yaml

from provisa_dagster.model.syntax.yaml_text import MERGE, events
from provisa_dagster.problems import KeyPath

Outline = dict[str | int, tuple[int, "Outline"]]
"""For each key or index of a collection, its line and the outline of its value."""

_SCALAR: Outline = {}


def outline(content: bytes) -> Outline:
    """The outline of a text that has been parsed, and so is within the limits."""
    next_event = events(content)
    try:
        for event in iter(next_event, None):
            if isinstance(event, yaml.MappingStartEvent):
                return _outline(event, next_event, {})
    except yaml.YAMLError:
        pass  # Valid JSON that libyaml refuses: its problems go without line numbers.
    return {}


def line_of(key: KeyPath, within: Outline) -> int | None:
    """The line of the key, or else of its nearest ancestor that is written."""
    line = None
    for part in key:
        if part not in within:
            break
        line, within = within[part]
    return line


def _outline(event: Any, next_event: Callable[[], Any], anchors: dict[str, Outline]) -> Outline:
    kind = type(event)
    if kind is yaml.ScalarEvent:
        return _SCALAR
    if kind is yaml.AliasEvent:
        return anchors.get(event.anchor, _SCALAR)
    found: Outline = {}
    while not isinstance(inner := next_event(), yaml.CollectionEndEvent):
        line = inner.start_mark.line + 1
        if kind is yaml.SequenceStartEvent:
            found[len(found)] = line, _outline(inner, next_event, anchors)
        else:
            found[getattr(inner, "value", "")] = line, _outline(next_event(), next_event, anchors)
    if MERGE in found:
        _, merged = found.pop(MERGE)
        for base in [each for _, each in merged.values()] if 0 in merged else [merged]:
            found = base | found
    if event.anchor:
        anchors[event.anchor] = found
    return found
