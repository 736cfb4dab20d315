"""What a connector offers.

Its methods raise a `CatalogError` with a message that holds no secret and no value from a row,
or `BadInput` for a missing driver or credential. They call `transport.halt.checkpoint` between
steps, so that a cancelled run stops.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, ClassVar, Protocol, runtime_checkable

from pydantic import Field
from sqlglot import exp

from provisa_dagster.catalogs.protocol import Health
from provisa_dagster.catalogs.settings import Settings
from provisa_dagster.connectors.found import Extraction, FoundTable


class ConnectorSettings(Settings):
    """What it takes to reach a source. Declare each secret as a `Credential`."""

    timeout_seconds: float = Field(default=60, gt=0, le=3600)
    """How long connecting, or one query, may take."""


class Connector(Protocol):
    """Building one does no I/O and imports no driver. It may refuse with a `ValueError`."""

    title: ClassVar[str]
    settings_type: ClassVar[type[ConnectorSettings]]
    source_type: str
    """The `type` of the model's source for its tables."""

    def __init__(self, settings: Any) -> None: ...

    def check(self) -> Health: ...

    def extract(self) -> Extraction: ...


class Session(Protocol):
    """Read-only, and each query has a time limit."""

    def table(self, table: FoundTable) -> exp.Table:
        """How a query names the table. Call it for each table that a query reads."""

    def rows(self, sql: str) -> Sequence[tuple[Any, ...]]: ...


@runtime_checkable
class RunsQueries(Protocol):
    """A connector whose tables can be tested and profiled."""

    dialect: ClassVar[str]
    """As sqlglot names it."""

    def session(self) -> AbstractContextManager[Session]: ...
