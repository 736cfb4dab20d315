"""A document as plain, typed data that is fit to store or write, and the way back."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from provisa_dagster.model.collector import collector_paused
from provisa_dagster.model.document import Document
from provisa_dagster.model.sections.entry import FLAGS, WHOLE_NUMBER
from provisa_dagster.model.shape.key import UNKNOWN, Key, Kind
from provisa_dagster.model.shape.model import MODEL, SETTINGS
from provisa_dagster.model.syntax.scalars import Bare, as_json, as_meant
from provisa_dagster.problems import KeyPath, Notice, spell_key
from provisa_dagster.sources.literal_secrets import (
    as_references,
    declared_secrets,
    names_a_secret,
    without_embedded,
)

_REMEDY = "Write it as a reference, such as ${env:NAME} or ${secret:NAME}."
# What is published or traced as written. Changing any of it would change the snapshot.
_CONTENT = frozenset(
    {
        *("description", "definition", "purpose", "limitations", "usage", "sla", "reason"),
        *("support", "support_contact", "custom_properties", "dq_contract", "masks"),
        *("view_sql", "sql", "expression", "filter", "filters"),
    }
)


@dataclass(frozen=True, slots=True)
class Portable:
    data: dict[str, Any]
    """Only what JSON has. References are unresolved, and no secret is spelt out."""
    warnings: tuple[Notice, ...]
    """One for each secret that was left out, under its key."""


def portable(document: Document) -> Portable:
    with collector_paused():
        data, warnings = typed(document.data), list[Notice]()
        _leave_secrets_out(data, (), warnings)
    return Portable(data, tuple(warnings))


def typed(data: dict[str, Any]) -> dict[str, Any]:
    """A copy in which each scalar has the type of its key, and still reads as it did."""
    return {
        name: _typed(
            value, MODEL.within.get(name, UNKNOWN), _exact if name in SETTINGS else as_meant
        )
        for name, value in data.items()
    }


def as_read(value: Any) -> Any:
    """Typed data as a `Document` holds it, where numbers and flags are text."""
    if isinstance(value, dict):
        return {name: as_read(each) for name, each in value.items()}
    if isinstance(value, list):
        return [as_read(each) for each in value]
    if isinstance(value, bool):
        return Bare("true" if value else "false")
    return Bare(value) if isinstance(value, int | float) else value


def _typed(value: Any, key: Key, free: Callable[[str], Any]) -> Any:
    if value is None or type(value) is str:
        return _known(value, key) if value and key.kind in (Kind.FLAG, Kind.WHOLE) else value
    if key.kind is Kind.CONTRACT:
        free = as_json
    if isinstance(value, dict):
        return {
            str(name): _typed(each, key.within.get(name, UNKNOWN), free)
            for name, each in value.items()
        }
    if isinstance(value, list):
        return [_typed(each, key, free) for each in value]
    if key.kind in (Kind.FREE, Kind.CONTRACT):
        return free(value) if isinstance(value, str) else value
    return _known(str(as_read(value)), key)


def _known(text: str, key: Key) -> Any:
    if key.kind is Kind.FLAG:
        return FLAGS.get(text.strip().lower(), text)
    whole = key.kind is Kind.WHOLE and WHOLE_NUMBER.fullmatch(text.strip())
    return int(whole[1]) if whole else text


def _exact(text: str) -> Any:
    """For a key that may want text: `no` and `True` would come back spelt another way."""
    value = as_meant(text)
    return value if as_read(value) == text else str(text)


def _leave_secrets_out(holder: Any, key: KeyPath, warnings: list[Notice]) -> None:
    declared: Collection[str] = ()
    if isinstance(holder, dict) and key[:1] == ("catalogs",):
        declared = declared_secrets(holder.get("provider"))
    names = [part for part in key if isinstance(part, str)]
    left_out = []
    for part, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        if part in _CONTENT or value is None or isinstance(value, bool):
            continue
        if isinstance(value, dict | list):
            _leave_secrets_out(value, (*key, part), warnings)
            continue
        parent, name = ("", "", *names, part)[-2:] if isinstance(part, str) else ("", names[-1])
        text = str(value)
        if names_a_secret(name, parent) or (name in declared and "://" not in text):
            kept = as_references(text)
        else:
            kept = without_embedded(text)
        if kept is None:
            left_out.append(part)
            warnings.append(Notice(spell_key((*key, part)), f"A secret is left out. {_REMEDY}"))
        elif kept != text:
            holder[part] = kept
            message = f"A secret within the value is left out. {_REMEDY}"
            warnings.append(Notice(spell_key((*key, part)), message))
    for part in reversed(left_out):
        del holder[part]
