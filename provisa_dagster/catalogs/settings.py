"""The settings that all catalogs and targets have. A provider subclasses them to add its own."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo

from provisa_dagster.transport.credential import Credential


def _beside_its_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path)()
    return (folder / path.expanduser()).resolve()


LocalPath = Annotated[Path, AfterValidator(_beside_its_file)]
"""A relative path starts at the file that names it, so every process finds the same place."""


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        hide_input_in_errors=True,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )


class CatalogSettings(Settings):
    """One entry of `catalogs`. Declare each secret as a `Credential`."""

    uses_engine: ClassVar[bool] = False
    """Whether it connects through the model's engine URL."""

    id: str = Field(min_length=1, max_length=100)
    """The catalog's name within the org."""
    provider: str
    domains: tuple[str, ...] = Field(min_length=1)
    """The domains it serves, with their subdomains; `*` is all of them."""
    namespace: str | None = Field(default=None, pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$")
    """What our names in the catalog start with. The default is the org's id."""
    timeout_seconds: float = Field(default=30, gt=0, le=3600)
    """How long one request may take."""
    connections: int = Field(default=8, ge=1, le=64)
    """How many requests run at once."""


class TargetSettings(Settings):
    """One entry of `metadata_export.targets`."""

    catalog: str
    role: str | None = None
    """The role whose view is published. With none, nothing is sent."""
    adopt: bool = False
    """Take over assets of the same name that we did not publish."""
    push_quality: bool = False
    """Also deliver the results of quality checks."""

    def sources_named(self) -> dict[tuple[str, ...], str]:
        """Each source id that it names, by key, so that an unknown one can be refused."""
        return {}


@dataclass(frozen=True, slots=True)
class Engine:
    """The model's query engine, through which the warehouse providers connect."""

    kind: str = "duckdb"
    url: Credential | None = None


CatalogT = TypeVar("CatalogT", bound=CatalogSettings, covariant=True)
TargetT = TypeVar("TargetT", bound=TargetSettings, covariant=True)


@dataclass(frozen=True)
class Destination(Generic[CatalogT, TargetT]):
    """All that a provider is built from. Its constructor may refuse it with a `ValueError`."""

    org: str
    catalog: CatalogT
    target: TargetT
    engine: Engine = Engine()

    @property
    def namespace(self) -> str:
        return self.catalog.namespace or self.org
