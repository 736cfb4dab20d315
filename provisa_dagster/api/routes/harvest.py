"""Everything under /admin/harvest, which has rights of its own, and the drafts that it leads to."""

from fastapi import APIRouter

from provisa_dagster.api.access import HARVEST
from provisa_dagster.api.routes import (
    harvest_checks,
    harvest_connections,
    harvest_drafts,
    harvest_profiles,
    harvest_snapshots,
)

router = APIRouter(tags=["Harvest"])
for _group in (harvest_connections, harvest_snapshots, harvest_checks, harvest_profiles):
    router.include_router(_group.router, prefix=HARVEST)
router.include_router(harvest_drafts.router)
