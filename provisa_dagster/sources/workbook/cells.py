"""How a value is written in a cell, and what a cell means."""

import json
import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from enum import Enum
from typing import Any, NamedTuple

from provisa_dagster.model.shape.key import Key, Kind
from provisa_dagster.model.syntax.faults import Fault, Unreadable
from provisa_dagster.model.syntax.json_text import parse_json
from provisa_dagster.model.syntax.scalars import Bare
from provisa_dagster.model.syntax.yaml_text import parse_yaml
from provisa_dagster.sources.portable import as_read
from provisa_dagster.sources.writing import to_yaml_line

DEFAULT = "(default)"
"""Says that a grant is left unset on purpose, which a blank cell may not."""
EXACT = "!json "
"""Before a value that no other form would keep as it is."""
EMPTY_TEXT = '""'
PROSE = frozenset(
    {
        *("description", "definition", "purpose", "limitations", "usage", "reason", "sla"),
        *("support", "view_sql", "sql", "expression", "filter", "dq_contract"),
    }
)

_DATED = ("expires_on", "expires_at", "expires", "expiry")
_DATE_FORMS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_SEPARATOR = re.compile(r"[,;\n]")
_FIXED_POINT = re.compile(r"(0+)(?:\.(0+))?")
_NUMBER = re.compile(r"-?[1-9]\d{0,13}|0|-?\d+\.\d*[1-9]")
# XML cannot hold these, or Excel and openpyxl take them for escapes.
_UNSTORABLE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)|(?<=x005F)_")
_AS_TEXT = "Format the cell as Text and type the value again."


class Unset(Enum):
    UNSET = 0


UNSET = Unset.UNSET


class Number(NamedTuple):
    value: int | float
    format: str


class Unusable(NamedTuple):
    why: str


Cell = str | bool | Number | Unusable | date | time | timedelta


class BadCell(ValueError):
    """Its message never quotes the cell, which may hold a password."""


def meaning(cell: Cell, name: str, key: Key) -> Any:
    """The value of a cell that is not blank, as a `Document` holds it."""
    if not isinstance(cell, str):
        value = _not_text(cell, name, key)
        return [value] if key.kind is Kind.NAMES else value
    text = cell.strip(" \t\xa0") if name in PROSE else cell.strip()
    if text.startswith(EXACT):
        return _parsed(text.removeprefix(EXACT), is_json=True)
    if text == EMPTY_TEXT:
        return ""
    if key.kind is Kind.NAMES:
        return UNSET if text.lower() == DEFAULT else _names(text)
    if key.kind in (Kind.SECTION, Kind.ENTRIES):
        return _parsed(text)
    if key.kind in (Kind.FREE, Kind.CONTRACT) and text[0] + text[-1] in ("[]", "{}"):
        with suppress(BadCell):
            return _parsed(text)
    return _date(text) if name in _DATED else text


def spelling(value: Any, name: str, key: Key) -> str | bool | int | float:
    """The plainest cell that means the value."""
    if isinstance(value, bool):
        if key.kind is not Kind.NAMES:
            return value
    elif isinstance(value, int | float):
        if key.kind is not Kind.NAMES and _NUMBER.fullmatch(str(value)) and len(str(value)) < 16:
            return value
    elif value == "":
        return EMPTY_TEXT
    elif isinstance(value, str):
        if _means(value, value, name, key):
            return value
    elif value is not None:
        listed = isinstance(value, list) and key.kind is Kind.NAMES
        if listed and _means(text := ", ".join(map(str, value)), value, name, key):
            return text
        if _means(text := to_yaml_line(value), as_read(value), name, key):
            return text
    return EXACT + storable_json(value)


def storable_json(value: Any) -> str:
    exact = json.dumps(value, ensure_ascii=False)
    return _UNSTORABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", exact)


def _means(text: str, value: Any, name: str, key: Key) -> bool:
    try:
        return bool(
            text.strip() and not _UNSTORABLE.search(text) and meaning(text, name, key) == value
        )
    except BadCell:
        return False


def _names(text: str) -> Any:
    if text.startswith("["):
        return _parsed(text)
    if listed := [name for each in _SEPARATOR.split(text) if (name := each.strip())]:
        return listed
    raise BadCell("This lists nothing. Separate names with commas, or write [] for an empty list.")


def _date(text: str) -> str:
    """A date typed as text, if it can be read in only one way."""
    parts = " ".join(re.split(r"[\s/.,-]+", text))
    readings = set()
    for form in _DATE_FORMS:
        with suppress(ValueError):
            readings.add(datetime.strptime(parts, form).date().isoformat())
    if len(readings) > 1:
        raise BadCell("Day and month cannot be told apart here. Write the date as 2030-01-31.")
    return readings.pop() if readings else text


def _parsed(text: str, *, is_json: bool = False) -> Any:
    faults: list[Fault] = []
    try:
        value = (parse_json if is_json else parse_yaml)(text.encode(), faults)
    except Unreadable as error:
        raise BadCell(error.fault.message) from None
    if faults:
        raise BadCell(faults[0].message)
    return value


def _not_text(cell: Cell, name: str, key: Key) -> Any:
    if isinstance(cell, Unusable):
        raise BadCell(cell.why)
    if isinstance(cell, bool):
        return as_read(cell)
    if isinstance(cell, Number):
        return _number(cell, key)
    if key.kind is not Kind.FREE and not (name in _DATED and isinstance(cell, date)):
        raise BadCell(f"The spreadsheet has made a date or a time of this. {_AS_TEXT}")
    if isinstance(cell, datetime) and cell.time() == time.min:
        return cell.date().isoformat()
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def _number(cell: Number, key: Key) -> str:
    """For a key that holds text, the number as the spreadsheet shows it, if that can be known."""
    plain = f"{cell.value:.15g}"
    if key.kind not in (Kind.TEXT, Kind.NAMES):
        return Bare(plain)
    if fixed := _FIXED_POINT.fullmatch(cell.format):
        shown = f"{cell.value:0{len(fixed[0])}.{len(fixed[2] or '')}f}"
        if float(shown) == float(plain):
            return shown
    if plain.lstrip("-").isdigit() and "%" not in cell.format:
        return plain
    raise BadCell(f"This text is stored as a number, so 1.10 cannot be told from 1.1. {_AS_TEXT}")
