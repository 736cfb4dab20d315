"""Changes a YAML text only where its data changes, so that comments and layout stay."""

import re
from itertools import takewhile
from typing import Any

import yaml

from provisa_dagster.sources.writing import to_yaml, to_yaml_line

_BREAKS = "\n\x85\u2028\u2029"  # as libyaml counts lines
_LINE_END = re.compile(f"[{_BREAKS}]")
_LINE_START = re.compile(f"(?<=[{_BREAKS}])(?=[^{_BREAKS}])")
_IDENTIFYING = ("id", "name", "source_id", "schema", "table")


def edited(text: str, old: dict[str, Any], new: dict[str, Any]) -> str | None:
    """`text` reads as `old`, and ends its lines with a line feed. None if it is not a block.

    An anchor or an odd layout can defeat it, so read the result back before trusting it.
    """
    editor = _Editor(text)
    if not editor.change(yaml.compose(text, Loader=yaml.CSafeLoader), old, new):
        return None
    pieces, reached = list[str](), 0
    for start, end, replacement in sorted(editor.edits, key=lambda edit: edit[:2]):
        pieces += (text[reached:start], replacement)
        reached = end
    return "".join((*pieces, text[reached:]))


class _Editor:
    def __init__(self, text: str) -> None:
        self._text = text + "\n"
        self._lines = [0, *(end.end() for end in _LINE_END.finditer(self._text))]
        self.edits: list[tuple[int, int, str]] = []

    def change(self, node: Any, old: Any, new: Any) -> bool:
        """False if the node has to be written anew as a whole."""
        if not (_is_block(node) and new and type(old) is type(new)):
            return False
        if isinstance(new, list):
            self._sequence(node, old, new)
            return True
        return self._mapping(node, old, new)

    def _mapping(self, node: Any, old: dict[str, Any], new: dict[str, Any]) -> bool:
        first = node.value[0][0]
        if first.value not in new or old.keys() != {key.value for key, _ in node.value}:
            return False
        indent = " " * first.start_mark.column
        for key, value in node.value:
            name = key.value
            if name not in new:
                self._remove(key, value)
            elif old[name] != new[name] and not self.change(value, old[name], new[name]):
                self._replace(key, value, _block({name: new[name]}, indent))
        # A short value goes with its like, and not after a hundred lines of columns.
        head = list(takewhile(lambda pair: not _is_block(pair[1]), node.value)) or node.value
        for name in (name for name in new if name not in old):
            after = node if isinstance(new[name], list | dict) else head[-1][1]
            self._insert(after, indent + _block({name: new[name]}, indent))
        return True

    def _sequence(self, node: Any, old: list[Any], new: list[Any]) -> None:
        kept = 0
        for item, before in zip(node.value, old, strict=True):
            if kept == len(new) or _identity(before) != _identity(new[kept]):
                self._remove(item, item)
                continue
            after, kept = new[kept], kept + 1
            if before != after and not self.change(item, before, after):
                indent = " " * item.start_mark.column
                written = _block(after, indent) if _is_block(item) else to_yaml_line(after)
                self._replace(item, item, written)
        if added := new[kept:]:
            indent = " " * node.start_mark.column
            self._insert(node, indent + _block(added, indent))

    def _remove(self, first: Any, last: Any) -> None:
        self.edits.append((self._lines[first.start_mark.line] - 1, self._line_end(last), ""))

    def _insert(self, after: Any, lines: str) -> None:
        self.edits.append((self._line_end(after), self._line_end(after), f"\n{lines}"))

    def _replace(self, first: Any, last: Any, written: str) -> None:
        comment = self._text[self._end(last) : self._line_end(last)]
        line, line_feed, rest = written.partition("\n")
        span = self._offset(first.start_mark), self._line_end(last)
        self.edits.append((*span, line + comment + line_feed + rest))

    def _offset(self, mark: Any) -> int:
        return int(self._lines[mark.line] + mark.column)

    def _end(self, node: Any) -> int:
        while _is_block(node):
            node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
        end = self._offset(node.end_mark)
        while self._text[end - 1].isspace():  # a block scalar ends on a later line
            end -= 1
        return end

    def _line_end(self, node: Any) -> int:
        return self._text.index("\n", self._end(node))


def _is_block(node: Any) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style


def _identity(item: Any) -> Any:
    return [item.get(key) for key in _IDENTIFYING] if isinstance(item, dict) else item


def _block(value: Any, indent: str) -> str:
    """Its first line is not indented."""
    return _LINE_START.sub(indent, to_yaml(value).decode().removesuffix("\n"))
