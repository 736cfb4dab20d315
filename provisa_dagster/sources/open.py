"""From what a user names as MODEL to its source."""

from pathlib import Path

from provisa_dagster.model.build import AllowedVariables
from provisa_dagster.sources.file.shards import Read, read_bounded
from provisa_dagster.sources.file.source import FileSource
from provisa_dagster.sources.location import Kind, kind_of
from provisa_dagster.sources.protocol import ModelSource
from provisa_dagster.sources.remote import RemoteSource


def open_source(
    location: str,
    *,
    org: str | None = None,
    read: Read = read_bounded,
    allowed: AllowedVariables = lambda _: (),
) -> ModelSource:
    """`org` overrides the model's own id. `read` gives a file's bytes, or raises `OSError`."""
    match kind_of(location):  # SQLAlchemy and httpx are slow to import
        case Kind.FILES:
            return FileSource(Path(location), org, read)
        case Kind.DATABASE:
            from provisa_dagster.sources.database.reading import DatabaseRemote

            return RemoteSource(DatabaseRemote(location, org), allowed)
        case Kind.API:
            from provisa_dagster.sources.api.open import api_remote

            return RemoteSource(api_remote(location, org), allowed)
