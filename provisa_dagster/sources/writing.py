"""Typed data as YAML or JSON text that reads back the same."""

import json
import re
from typing import Any

import yaml

from provisa_dagster.model.collector import collector_paused

_STANDARD = "tag:yaml.org,2002:"
_NO_FOLDING = 2**30


def to_json(data: Any) -> bytes:
    return json.dumps(data, indent=2, ensure_ascii=False).encode() + b"\n"


def to_yaml(data: Any) -> bytes:
    """In block style and the data's own order, with each list of scalars on one line."""
    return _dump(data, flow=False).encode()


def to_yaml_line(value: Any) -> str:
    return _dump([value], flow=True).strip()[1:-1]


def _dump(data: Any, *, flow: bool) -> str:
    with collector_paused():
        return yaml.dump(
            data,
            Dumper=_Dumper,
            default_flow_style=flow,
            sort_keys=False,
            allow_unicode=True,
            width=_NO_FOLDING,
        )


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    return dumper.represent_scalar(f"{_STANDARD}str", text, style="|" if "\n" in text else None)


def _float(dumper: _Dumper, number: float) -> yaml.Node:
    return dumper.represent_scalar(f"{_STANDARD}float", repr(number))


def _list(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    flat = not any(isinstance(item, dict | list) for item in items)
    return dumper.represent_sequence(f"{_STANDARD}seq", items, flow_style=flat or None)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(float, _float)
_Dumper.add_representer(list, _list)
# Our reader types more than YAML 1.1 does, such as `1e5`, so such text needs quotes as well.
_Dumper.add_implicit_resolver(
    f"{_STANDARD}float",
    re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"),
    list("-+.0123456789"),
)
_Dumper.add_implicit_resolver(f"{_STANDARD}bool", re.compile(r"(?i)(true|false)$"), list("tTfF"))
