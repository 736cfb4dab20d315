"""JSON, read into the same data as YAML. libyaml refuses some valid JSON, so it cannot do this."""

import json
import re
from contextlib import suppress
from typing import Any

from provisa_dagster.model.syntax.faults import (
    MAX_DEPTH,
    TOO_DEEP,
    Fault,
    Unreadable,
    duplicate_key,
)
from provisa_dagster.model.syntax.scalars import Bare
from provisa_dagster.model.syntax.yaml_text import parse_yaml

_NOT_FOR_YAML = re.compile("\\\\u[dD][89a-fA-F]..|[\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def parse_json(content: bytes, faults: list[Fault]) -> Any:
    repeated: list[Fault] = []

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                repeated.append(duplicate_key(key, None))
            found[key] = value
        return found

    try:
        data = json.loads(
            content, object_pairs_hook=mapping, parse_int=Bare, parse_float=Bare, parse_constant=str
        )
    except json.JSONDecodeError as error:
        raise Unreadable(
            f"Broken JSON: {error.msg.removesuffix(' at')} at column {error.colno}. "
            "Check the commas, the brackets and the quotes.",
            error.lineno,
        ) from None
    except UnicodeError:
        raise Unreadable("This is not readable text. Save the file as UTF-8.") from None
    except RecursionError:
        raise Unreadable(TOO_DEEP) from None
    data = _as_text(data, 0)
    if repeated:
        faults += _with_lines(content) or repeated
    return data


def as_yaml(content: bytes) -> bytes:
    """Valid JSON with the same lines and structure, less what libyaml would refuse or misread."""
    text = content.decode(json.detect_encoding(content), "replace")
    return _NOT_FOR_YAML.sub("\\\\u003f", text).replace("\t", " ").encode()


def _with_lines(content: bytes) -> list[Fault]:
    faults: list[Fault] = []
    with suppress(Unreadable):
        parse_yaml(as_yaml(content), faults)
    return faults


def _as_text(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        if not value.isascii() and _SURROGATE.search(value):
            raise Unreadable("A \\u escape is half of a surrogate pair. Complete or remove it.")
        return value
    if isinstance(value, bool):
        return Bare("true" if value else "false")
    if value is None:
        return None
    if depth >= MAX_DEPTH:
        raise Unreadable(TOO_DEEP)
    if isinstance(value, list):
        return [_as_text(item, depth + 1) for item in value]
    for key, item in value.items():
        value[_as_text(key, depth)] = _as_text(item, depth + 1)
    return value
