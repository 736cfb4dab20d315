"""From what a user names as MODEL to its source."""

from pathlib import Path

from provisa_dagster.sources.file.source import FileSource
from provisa_dagster.sources.file.tree import Read, read_bounded
from provisa_dagster.sources.protocol import ModelSource


def open_source(location: str, *, org: str | None = None, read: Read = read_bounded) -> ModelSource:
    """`org` overrides the model's own id. `read` gives a file's bytes, or raises `OSError`."""
    return FileSource(Path(location), org, read)
