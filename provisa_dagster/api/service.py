"""What one server knows: its store, its options, and the orgs as the orgs file now has them."""

import threading
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import lru_cache
from pathlib import Path

from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.listing import orgs_file
from provisa_dagster.orgs.org import Org
from provisa_dagster.orgs.served import served_orgs
from provisa_dagster.publish.snapshots import Snapshots
from provisa_dagster.sources.open import open_source
from provisa_dagster.store.store import Store

# A parsed model can take hundreds of megabytes.
_ORGS_KEPT_LOADED = 4
_TESTS_AT_ONCE = 8


@dataclass(frozen=True, slots=True)
class Options:
    dagster_url: str | None = None
    settings_read_only: bool = False


class Service:
    def __init__(self, store: Store, options: Options) -> None:
        self.store = store
        self.options = options
        self.loader = lru_cache(_ORGS_KEPT_LOADED)(OrgLoader)
        self._snapshots = lru_cache(_ORGS_KEPT_LOADED)(_snapshots_for)
        self._listing: tuple[Path, str] | None = None
        self._orgs: dict[str, Org] = {}
        self._lock = threading.Lock()
        self.turns_to_test = defaultdict[str, threading.Semaphore](
            lambda: threading.Semaphore(_TESTS_AT_ONCE)
        )

    def orgs(self) -> dict[str, Org]:
        with self._lock:
            path = orgs_file()
            if (listing := (path, open_source(str(path)).revision())) != self._listing:
                self._orgs, self._listing = served_orgs(self.store), listing
            return self._orgs

    @property
    def hosted(self) -> bool:
        return any(org.hosted for org in self._orgs.values())

    @property
    def dagster_url(self) -> str | None:
        """Dagster's UI shows every org, so a hosted one is not pointed to it."""
        return None if self.hosted else self.options.dagster_url

    def run_url(self, run_id: str | None) -> str | None:
        return f"{self.dagster_url}/runs/{run_id}" if self.dagster_url and run_id else None

    def snapshots(self, org: str) -> Snapshots:
        return self._snapshots(org, datetime.now(UTC).date())


def _snapshots_for(_org: str, _day: date) -> Snapshots:
    """Whose grants are in force changes by the day."""
    return Snapshots()
