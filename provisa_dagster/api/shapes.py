"""What the requests and answers of several routes have in common."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Shape(BaseModel):
    model_config = ConfigDict(
        use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
    )


class Request(Shape):
    model_config = ConfigDict(extra="forbid")


class Fault(Shape):
    field: str
    """Such as `catalogs.marquez.endpoint` or `metadata_export.targets[0].role`. May be empty."""
    key: list[str | int]
    """The same, part by part."""
    message: str
    place: str | None = None
    """The file and line, where the fault is in a file."""


class Warning(Shape):
    asset: str
    message: str


class AssetError(Shape):
    target: str
    asset: str
    """The catalog's own id when the whole target failed."""
    message: str


class TargetReport(Shape):
    catalog: str
    provider: str
    ok: bool
    revision: str | None
    published: dict[str, int]
    """What the catalog now holds, by kind."""
    changed: int
    retired: int
    withheld_tables: dict[str, int]
    """By cause."""
    errors: list[AssetError]
    warnings: list[Warning]
    stopped: bool
    """It ended early, so some items were never tried."""
    seconds: float


class PastReport(TargetReport):
    run_id: str
    run_url: str | None
    """The run in Dagster's UI. Null in hosted mode."""
    ended_at: datetime


class Report(Shape):
    ok: bool
    provider: str
    published: dict[str, int]
    total_published: int
    errors: list[AssetError]
    run_id: str | None
    run_url: str | None = None
    targets: list[TargetReport]


class Refusal(Shape):
    detail: str
    """One or more lines for a person."""
    code: str = Field(examples=["metadata_export.invalid_config"])
    params: dict[str, Any] = {}
    problems: list[Fault] = []
