"""The settings of a `datahub` catalog."""

from typing import Annotated, Literal

from pydantic import Field

from provisa_dagster.catalogs.http_settings import TokenSettings

Environment = Literal[
    "PROD", "DEV", "TEST", "QA", "UAT", "EI", "PRE", "STG", "NON_PROD", "CORP", "RVW",
    "PRD", "TST", "SIT", "SBX", "SANDBOX", "CERT",
]  # fmt: skip
Platform = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,60}$")]


class DataHubSettings(TokenSettings):
    """`endpoint` is the metadata service (GMS), not the web app."""

    env: Environment = "PROD"
    """The environment in every dataset's URN, attached ones included."""
    platforms: dict[str, Platform] = Field(default_factory=dict)
    """By source type: the DataHub platform, where the default is not the one in use."""
