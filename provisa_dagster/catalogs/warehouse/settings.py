"""The settings that every warehouse catalog and target has."""

from typing import ClassVar

from pydantic import Field

from provisa_dagster.catalogs.settings import CatalogSettings, Settings, TargetSettings


class WarehouseCatalog(CatalogSettings):
    uses_engine: ClassVar[bool] = True


class Landed(Settings):
    role: str = Field(min_length=1)
    """The role whose view of the model is written onto the landed tables."""


class WarehouseTarget(TargetSettings):
    landed: Landed | None = None
    """Also keep keys, comments and tags on landed tables, as the target `<catalog>-landed`."""
