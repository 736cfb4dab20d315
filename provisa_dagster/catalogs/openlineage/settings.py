"""The settings of an `openlineage` catalog."""

import re

from pydantic import field_validator

from provisa_dagster.catalogs.http_settings import TokenSettings


class OpenLineageSettings(TokenSettings):
    """Marquez has no sign-in of its own, so a credential is optional."""

    @field_validator("endpoint")
    @classmethod
    def _without_the_api_path(cls, endpoint: str) -> str:
        # Other OpenLineage producers are given the whole URL, and people paste that here.
        return re.sub(r"/api/v1(/lineage)?$", "", endpoint)
