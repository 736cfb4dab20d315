"""The settings of a catalog in a Google Cloud project."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from pydantic import field_validator

from provisa_dagster.catalogs.http_settings import Endpoint, NetworkSettings
from provisa_dagster.transport.credential import Credential
from provisa_dagster.transport.signin import SignIn


class GoogleSettings(NetworkSettings):
    """A subclass gives `endpoint` its default."""

    endpoint: Endpoint
    auth_mode: Literal["google_service_account"] = "google_service_account"
    google_service_account_json: Credential
    """The text of a service account's JSON key. No other credential is ever looked for."""
    gcp_project: str
    """The project's id or number."""
    gcp_location: str
    """A region such as `europe-west1`, or a multi-region such as `us`."""

    @field_validator("gcp_project")
    @classmethod
    def _is_a_project(cls, project: str) -> str:
        if not re.fullmatch(r"([a-z][a-z0-9.-]*:)?[a-z0-9][a-z0-9_-]*", project):
            raise ValueError("must be a project's id or number, such as acme-data, not its name")
        return project

    @field_validator("gcp_location")
    @classmethod
    def _is_a_location(cls, location: str) -> str:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*", location):
            raise ValueError("must be a location such as europe-west1 or us")
        return location.lower()

    @property
    def parent(self) -> str:
        return f"projects/{self.gcp_project}/locations/{self.gcp_location}"

    @contextmanager
    def signed_in(self) -> Iterator[SignIn]:
        """For `open_http`, on any number of Google's hosts. The first request fetches a token."""
        # Imported here, so that planning pays for neither httpx nor google-auth.
        from provisa_dagster.catalogs.google.signin import read_key, service_account

        key = read_key(self.google_service_account_json.reveal(), self.endpoint)
        with self.open_http("", None) as http:
            yield service_account(key, http)
