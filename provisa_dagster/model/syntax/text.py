"""A YAML or JSON text, parsed."""

from contextlib import suppress
from functools import cached_property
from typing import Any

from provisa_dagster.model.syntax.faults import Fault, Unreadable
from provisa_dagster.model.syntax.json_text import as_yaml, parse_json
from provisa_dagster.model.syntax.lines import Outline, line_of, outline
from provisa_dagster.model.syntax.yaml_text import parse_yaml
from provisa_dagster.problems import KeyPath


class Text:
    """Raises `Unreadable`. What leaves the rest readable, like a repeated key, is in `faults`."""

    def __init__(self, content: bytes, *, is_json: bool = False) -> None:
        self._content = content
        self._is_json = is_json
        self.faults: list[Fault] = []

    def parse(self) -> Any:
        if self._is_json and self._content.strip():
            return parse_json(self._content, self.faults)
        with suppress(Unreadable):  # JSON is YAML too, so it may stand under any name.
            data = parse_json(self._content, self.faults)
            self._is_json = True
            return data
        return parse_yaml(self._content, self.faults)

    def line(self, key: KeyPath) -> int | None:
        return line_of(key, self._outline)

    @cached_property
    def _outline(self) -> Outline:
        return outline(as_yaml(self._content) if self._is_json else self._content)
