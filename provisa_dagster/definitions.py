"""The code location: every org of the orgs file."""

import logging
from functools import cache

import dagster as dg

from provisa_dagster.assets.graph import publishing_definitions
from provisa_dagster.orgs.outline import Outline
from provisa_dagster.orgs.served import served_loader, served_outlines
from provisa_dagster.resources.catalogs import OrgDirectory
from provisa_dagster.schedules.harvest import harvest_definitions
from provisa_dagster.schedules.readback import readback_definitions
from provisa_dagster.schedules.reconcile import reconcile_schedules
from provisa_dagster.sensors.changes import changes_sensor
from provisa_dagster.sensors.housekeeping import housekeeping_sensor
from provisa_dagster.sensors.profiles import purge_sensor
from provisa_dagster.sensors.quality import quality_definitions
from provisa_dagster.store.store import Store, StoreUnavailable


@dg.definitions
def defs() -> dg.Definitions:
    outlines = _outlines()
    store = cache(Store.open)
    automation = dg.Definitions(
        sensors=[changes_sensor(outlines, store), housekeeping_sensor(store), purge_sensor(store)],
        schedules=list(reconcile_schedules(outlines)),
    )
    publishing = publishing_definitions(outlines, OrgDirectory(served_loader))
    others = (readback_definitions, quality_definitions, harvest_definitions)
    return dg.Definitions.merge(publishing, automation, *(each(outlines) for each in others))


def _outlines() -> list[Outline]:
    try:
        with Store.open() as store:
            return served_outlines(store)
    except StoreUnavailable as error:  # the sensor must load, to reload once the store is back
        logging.getLogger(__name__).warning("No org is loaded yet: %s", error)
        return []
