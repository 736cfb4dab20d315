"""The sensor that purges the minimum, maximum and mean of columns that became protected."""

from collections.abc import Callable

import dagster as dg

from provisa_dagster.harvest.checks.upkeep import Upkeep
from provisa_dagster.orgs.served import served_loader
from provisa_dagster.store.store import Store


def purge_sensor(store: Callable[[], Store]) -> dg.SensorDefinition:
    upkeep = Upkeep(served_loader)

    @dg.sensor(minimum_interval_seconds=15, default_status=dg.DefaultSensorStatus.RUNNING)
    def profile_purge() -> dg.SkipReason:
        """Purges ranges that may no longer be kept, and the results of deleted connections."""
        return dg.SkipReason(f"Columns purged: {upkeep.run(store())}.")

    return profile_purge
