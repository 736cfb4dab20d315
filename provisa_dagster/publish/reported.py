"""The quality checks that have been reported, for a target that takes them."""

from typing import TYPE_CHECKING

from provisa_dagster.snapshot.types import Assertion
from provisa_dagster.store.location import store_exists

if TYPE_CHECKING:
    from provisa_dagster.store.store import Store


def reported_checks(store: "Store | None", org: str) -> tuple[Assertion, ...]:
    """Unscoped. With no store given, it reads the usual one, and creates none."""
    if store is None and not store_exists():
        return ()
    from provisa_dagster.store.quality.results import latest_results  # SQLAlchemy is slow
    from provisa_dagster.store.settings import glancing_store

    return tuple(each.check for each in latest_results(store or glancing_store(), org).values())
