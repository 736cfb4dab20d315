"""What each provider's folder tells the tests about itself, as `HARNESS` in its `__init__.py`."""

import importlib
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from tests.servers.fake import FakeServer
from tests.servers.view import Ability, CatalogView, Place

ROLE = "catalog_reader"


class NotAvailable(Exception):
    """A real server cannot be had on this machine. The text says why."""


@dataclass(frozen=True)
class Harness:
    """Importing it must be cheap: the folder imports a vendor's SDK only once that is used."""

    abilities: Ability
    view: Callable[[Place], CatalogView]
    fake: type
    """A `FakeServer`. For a catalog with no server, any context manager that takes no arguments
    and has its `settings`, `save`, `restore` and `wipe`."""
    real: Callable[[], AbstractContextManager[dict]] | None = None
    """Starts the vendor's own server, yields the settings that publish to it, and stops it."""
    obtain: Callable[[], object] = lambda: None
    """Fetches what `real` needs, starting nothing, or raises `NotAvailable`. Quick once cached."""
    widest_table: int = 2_000
    longest_description: int = 10_000
    inapplicable: Mapping[str, str] = field(default_factory=dict)
    """Conformance cases that a rule of the vendor's rules out, by name, each with that rule."""

    @property
    def over_http(self):
        return issubclass(self.fake, FakeServer)


def settings_for(provider, *, target=None, top_level=None, **catalog):
    """Settings that publish a generated model. `top_level` is for `members` and the engine."""
    return {
        "catalogs": [{"id": provider, "provider": provider, "domains": ["*"], **catalog}],
        "metadata_export": {
            "enabled": True,
            "targets": [{"catalog": provider, "role": ROLE, **(target or {})}],
        },
        **(top_level or {}),
    }


@cache
def _modules():
    """A folder here is named after its provider. Other packages register theirs."""
    own = (path.parent.name for path in Path(__file__).parent.glob("*/__init__.py"))
    registered = entry_points(group="provisa_dagster.harnesses")
    return {name: f"tests.servers.{name}" for name in own} | {e.name: e.module for e in registered}


def providers():
    return sorted(_modules())


def harness_of(provider) -> Harness:
    return importlib.import_module(_modules()[provider]).HARNESS
