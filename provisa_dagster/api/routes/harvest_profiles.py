"""A table's stored profiles."""

from typing import Annotated

from fastapi import APIRouter, Query

from provisa_dagster.api.access import Asker
from provisa_dagster.api.routes.harvest_connections import ONE, ConnectionId, snapshots_of
from provisa_dagster.api.routes.harvest_snapshots import Limit
from provisa_dagster.harvest.checks.ranges import profile_history
from provisa_dagster.store.checks.profiles import Profile

router = APIRouter(prefix=ONE)
TableName = Annotated[
    str, Query(max_length=500, pattern=r"^[^\x00]*$", description="`source.schema.table`")
]


@router.get("/profiles")
def list_profiles(
    caller: Asker, connection: ConnectionId, table: TableName = "", limit: Limit = 50
) -> list[Profile]:
    """Newest first. `ranges` has only the columns that nothing protects now."""
    snapshots_of(caller, connection)
    return profile_history(caller.store, caller.loader.load(), connection, table, limit)
