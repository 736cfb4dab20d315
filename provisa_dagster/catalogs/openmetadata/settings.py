"""The settings of an `openmetadata` catalog."""

import re
from typing import Self

from pydantic import field_validator, model_validator

from provisa_dagster.catalogs.http_settings import TokenSettings


class OpenMetadataSettings(TokenSettings):
    """The credential is a bot's token or a personal access token."""

    @field_validator("endpoint")
    @classmethod
    def _without_the_api_path(cls, endpoint: str) -> str:
        # OpenMetadata's own connectors are given `host/api`, and people paste that here.
        return re.sub(r"(?<!/)/api(/v1)?$", "", endpoint)

    @model_validator(mode="after")
    def _takes_a_token(self) -> Self:
        if self.auth_mode == "basic":
            raise ValueError("OpenMetadata takes no password: use auth_mode bearer with `token`")
        return self
