"""A document as YAML text that YAML 1.1 and 1.2 readers both read back unchanged."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import yaml
from yaml.representer import SafeRepresenter

# Whatever some reader might take for a number, a date, a flag, a null or a merge key.
_MISREAD_IF_BARE = re.compile(
    r"[-+.~\d]|_[\d_]*$|(?:y|n|yes|no|on|off|true|false|null|=|<<|)$", re.I
)
# The two versions disagree on which of these break a line.
_NEEDS_ESCAPES = re.compile(r"[\t\r\x85\u2028\u2029]")
_NEVER_FOLD = -1


def yaml_text(document: Mapping[str, Any]) -> str:
    """`document` is plain JSON. Keys keep their order, and equal documents give equal text."""
    events = (
        yaml.StreamStartEvent(),
        yaml.DocumentStartEvent(),
        *_events(document),
        yaml.DocumentEndEvent(),
        yaml.StreamEndEvent(),
    )
    text: str = yaml.emit(events, Dumper=yaml.CSafeDumper, allow_unicode=True, width=_NEVER_FOLD)
    return text


def _events(value: object) -> Iterator[yaml.Event]:
    """Feeds the C emitter directly: `yaml.dump` spends most of its time in Python before that."""
    if isinstance(value, str):
        yield _text(value)
    elif isinstance(value, list):
        yield yaml.SequenceStartEvent(None, None, implicit=True)
        for entry in value:
            yield from _events(entry)
        yield yaml.SequenceEndEvent()
    elif isinstance(value, Mapping):
        yield yaml.MappingStartEvent(None, None, implicit=True)
        for key, entry in value.items():
            yield _text(key)
            yield from _events(entry)
        yield yaml.MappingEndEvent()
    else:
        spelling = SafeRepresenter().represent_data(value).value
        yield yaml.ScalarEvent(None, None, (True, False), spelling)


@lru_cache(maxsize=4096)
def _text(text: str) -> yaml.ScalarEvent:
    style = None
    if _NEEDS_ESCAPES.search(text):
        style = '"'
    elif "\n" in text:
        style = "|" if text.strip() else '"'
    elif _MISREAD_IF_BARE.match(text):
        style = "'"
    return yaml.ScalarEvent(None, None, (True, True), text, style=style)
