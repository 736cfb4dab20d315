"""What can be done with a column, by its type as PostgreSQL or Delta spells it."""

import re

from provisa_dagster.connectors.found import FoundColumn

_NUMBER = (
    r"(small|big|tiny)?int(eger)?|long|short|byte|numeric|decimal|real|float|double( precision)?"
)
_PLAIN = (
    r"text|string|character( varying)?|boolean|uuid|date|timestamp(_ntz| with(out)? time zone)?"
)
_NESTED = r"(struct|map|array)\b.*|variant|binary"


def is_number(column: FoundColumn) -> bool:
    return _is(_NUMBER, column)


def is_comparable(column: FoundColumn) -> bool:
    """Others, such as `json`, may have no equality, and are compared as text."""
    return _is(f"{_NUMBER}|{_PLAIN}", column)


def is_nested(column: FoundColumn) -> bool:
    """Delta's types that can be neither compared nor cast to text."""
    return _is(_NESTED, column)


def _is(types: str, column: FoundColumn) -> bool:
    return bool(re.fullmatch(types, re.sub(r"\([\d, -]+\)", "", column.type.lower()), re.DOTALL))
