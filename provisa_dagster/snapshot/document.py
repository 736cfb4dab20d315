"""A snapshot as JSON: what `snapshot` prints and the `files` provider writes."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from pydantic_core import to_json, to_jsonable_python

from provisa_dagster.problems import Notice
from provisa_dagster.snapshot.types import Snapshot

FORMAT = 1


def snapshot_document(snapshot: Snapshot, warnings: Iterable[Notice] = ()) -> dict[str, Any]:
    document: dict[str, Any] = to_jsonable_python(_keys(snapshot, warnings), inf_nan_mode="strings")
    return document


def snapshot_json(snapshot: Snapshot, warnings: Iterable[Notice] = ()) -> bytes:
    return to_json(_keys(snapshot, warnings), indent=2, inf_nan_mode="strings") + b"\n"


def _keys(snapshot: Snapshot, warnings: Iterable[Notice]) -> dict[str, Any]:
    content = {field.name: getattr(snapshot, field.name) for field in fields(snapshot)}
    return {"format": FORMAT, **content, "warnings": tuple(warnings)}
