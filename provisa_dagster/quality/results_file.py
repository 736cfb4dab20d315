"""Results from a file, with every fault at its line."""

from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from provisa_dagster.model.syntax.faults import Unreadable
from provisa_dagster.model.syntax.text import Text
from provisa_dagster.problems import BadInput, Place, Problem
from provisa_dagster.quality.reported import ReportedResult

_SHAPE = 'must be a list under `results`, as in {"results": [{"check_id": ...}]}'


def parse_results(name: str, content: bytes) -> list[ReportedResult]:
    """Raises `BadInput`. No message repeats a value, which may be one from the data."""
    text = Text(content, is_json=name.lower().endswith(".json"))
    data: Any = None
    try:
        data = text.parse()
    except Unreadable as error:
        text.faults.append(error.fault)
    if text.faults:
        raise BadInput(Problem(each.message, Place(name, each.line)) for each in text.faults)
    if not isinstance(data, dict) or not isinstance(data.get("results"), list):
        raise BadInput([Problem(_SHAPE, Place(name, 1))])
    try:
        return TypeAdapter(list[ReportedResult]).validate_python(data["results"])
    except ValidationError as invalid:
        faults = [(("results", *each["loc"]), _plainly(each)) for each in invalid.errors()]
        raise BadInput(
            Problem(message, Place(name, text.line(key)), key) for key, message in faults
        ) from None


def _plainly(error: ErrorDetails) -> str:
    match error["type"]:
        case "missing":
            return "is required; add it"
        case "model_type":
            return "must be a mapping with check_id, table, name, kind, status and at"
        case "value_error":
            return str(error["ctx"]["error"])
        case str(kind) if kind.startswith("datetime"):
            return "must be a time such as 2026-01-31T06:00:00Z"
        case _:
            return error["msg"].replace("Input should", "must").replace("String should", "must")
