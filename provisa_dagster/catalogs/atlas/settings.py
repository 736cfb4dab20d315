"""The settings of an `atlas` catalog."""

import re
from typing import Any

from pydantic import Field, field_validator, model_validator

from provisa_dagster.catalogs.http_settings import TokenSettings


class AtlasSettings(TokenSettings):
    timeout_seconds: float = Field(default=120, gt=0, le=3600)
    """How long one request may take. Atlas answers for a table with all of its columns."""

    @model_validator(mode="before")
    @classmethod
    def _basic_for_a_named_account(cls, written: Any) -> Any:
        named = isinstance(written, dict) and written.get("username")
        return {"auth_mode": "basic", **written} if named else written

    @field_validator("endpoint")
    @classmethod
    def _without_the_api_path(cls, endpoint: str) -> str:
        return re.sub(r"/api/atlas(/v2)?$", "", endpoint)
