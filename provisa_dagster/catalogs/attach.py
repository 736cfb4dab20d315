"""Annotating tables that a catalog has ingested by itself, in place of publishing a copy."""

from collections.abc import Collection

from pydantic import Field

from provisa_dagster.catalogs.settings import Settings, TargetSettings

INGESTED_COLUMNS_STAY = (
    "attached tables keep every column that the catalog ingested, whatever the role may read; "
    "withholding removes only our annotations"
)


class Ingested(Settings):
    """Where the catalog keeps one source's tables."""

    service: str = Field(min_length=1)
    """The database service, or in DataHub the platform instance."""
    database: str | None = None
    schema_name: str | None = Field(default=None, alias="schema")
    """The default is each table's own schema."""


class AttachingTarget(TargetSettings):
    attach: dict[str, Ingested] = Field(default_factory=dict)
    """By source id: annotate the catalog's own tables of that source."""

    def sources_named(self) -> dict[tuple[str, ...], str]:
        return {("attach", source): source for source in self.attach}


def matches(name: str, candidates: Collection[str]) -> list[str]:
    """The exact match, or else all that differ only by case. Several are too many to choose."""
    if name in candidates:
        return [name]
    return [candidate for candidate in candidates if candidate.casefold() == name.casefold()]
