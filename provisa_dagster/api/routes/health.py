from fastapi import APIRouter, Request, Response

from provisa_dagster.api.shapes import Shape
from provisa_dagster.publish.changes import daemon_alive
from provisa_dagster.store.store import StoreUnavailable

router = APIRouter(tags=["Server"])


class Liveness(Shape):
    ok: bool
    store: bool
    daemon: bool


@router.get("/healthz", responses={503: {"model": Liveness}})
def healthz(request: Request, response: Response) -> Liveness:
    """200 while the store answers and Dagster's daemon is watching. It needs no token."""
    try:
        store, daemon = True, daemon_alive(request.app.state.service.store)
    except StoreUnavailable:
        store = daemon = False
    response.status_code = 200 if daemon else 503
    return Liveness(ok=daemon, store=store, daemon=daemon)
