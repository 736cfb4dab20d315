"""Purges what a change of the model, the settings or a catalog's tags no longer allows."""

import logging
from collections.abc import Callable

from provisa_dagster.harvest.checks.ranges import purge_ranges
from provisa_dagster.harvest.checks.recording import forget
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.outline import stored_outlines
from provisa_dagster.problems import BadInput, OutOfReach
from provisa_dagster.store.checks.results import checked_connections
from provisa_dagster.store.readback.classifications import sensitive_columns
from provisa_dagster.store.store import Store

_log = logging.getLogger(__name__)


class Upkeep:
    """It loads an org only when something that bears on its ranges has changed."""

    def __init__(self, loader: Callable[[str], OrgLoader]) -> None:
        self._loader = loader
        self._seen: dict[str, object] = {}

    def run(self, store: Store) -> int:
        """Returns how many columns lost their ranges."""
        outlines, purged = stored_outlines(store), 0
        for org, checked in checked_connections(store).items():
            if org not in outlines or outlines[org].problem:
                continue
            state = (outlines[org].revision, checked, sensitive_columns(store, org))
            if self._seen.get(org) == state:
                continue
            try:
                effective = self._loader(org).load()
            except (BadInput, OutOfReach) as error:
                _log.warning("Cannot purge the profiles of %s yet: %s", org, error)
                continue
            purged += purge_ranges(store, effective)
            for name in checked - effective.settings.connections.keys():
                forget(store, org, name)
            self._seen[org] = state
        return purged
