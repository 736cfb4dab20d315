"""A result as somebody reports it. Any other key, such as an observed value, is dropped here."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from provisa_dagster.store.quality.results import EPOCH

# A result from the future would stay its check's latest, whatever came after it.
_MOST_AHEAD = timedelta(days=1)
# Persian, the Indic scripts and emoji are spelt with these.
_JOINERS = dict.fromkeys(map(ord, "\u200c\u200d"))


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    if not line.translate(_JOINERS).isprintable():
        raise ValueError("must hold no control character")
    return line


def _in_utc(at: datetime) -> datetime:
    at = at if at.tzinfo else at.replace(tzinfo=UTC)
    if not EPOCH < at < datetime.now(UTC) + _MOST_AHEAD:
        raise ValueError("must be the time of the run, after 1970 and not in the future")
    return at.astimezone(UTC)


def _web_link(text: str) -> str:
    url = urlsplit(text)
    if url.scheme not in ("http", "https") or not url.hostname or not text.isprintable():
        raise ValueError("must be an http or https URL")
    if "@" in url.netloc:
        raise ValueError("must hold no user or password, since it is published")
    return text.replace(" ", "%20")


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


_Label = Annotated[str, Field(min_length=1, max_length=500), AfterValidator(_one_line)]
_Name = Annotated[str, Field(min_length=1, max_length=500, pattern=r"^[^\x00]*$")]


class ReportedResult(BaseModel):
    model_config = ConfigDict(
        extra="ignore",
        frozen=True,
        hide_input_in_errors=True,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        use_attribute_docstrings=True,
    )

    check_id: _Label
    """The same in every run of the check."""
    table: _Name
    """`source.schema.table`, or a shorter name that only one table has."""
    column: _Name | None = None
    name: _Label
    kind: _Label
    """Such as `not_null`, `unique` or `max`."""
    dimension: _Label | None = None
    """Such as `completeness` or `validity`."""
    status: Annotated[Literal["pass", "warn", "fail"], BeforeValidator(_lower)]
    at: Annotated[datetime, AfterValidator(_in_utc)]
    """When it ran; in UTC unless it has an offset. With `check_id`, it identifies the result."""
    metric_value: float | None = Field(default=None, allow_inf_nan=False)
    """Such as the number of failing rows. One that is a data value is dropped."""
    link: Annotated[str, Field(max_length=2000), AfterValidator(_web_link)] | None = None

    @field_validator("column", "dimension", "metric_value", "link", mode="before")
    @classmethod
    def _blank_is_absent(cls, value: Any) -> Any:
        return None if isinstance(value, str) and not value.strip() else value
