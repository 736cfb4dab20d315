"""The application: the routes, the page and the gate before them."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from provisa_dagster.api.access import PAGES
from provisa_dagster.api.gate import Gate
from provisa_dagster.api.reference import STYLE, reference_page
from provisa_dagster.api.refusals import DOCUMENTED, answer_to
from provisa_dagster.api.routes import (
    about,
    catalogs,
    export,
    harvest,
    health,
    monitoring,
    plans,
    products,
    publishing,
    quality,
    readback,
    tables,
)
from provisa_dagster.api.service import Service

_PAGE = Path(__file__).with_name("page")
_GROUPS = (
    export,
    publishing,
    catalogs,
    plans,
    tables,
    products,
    readback,
    quality,
    monitoring,
    harvest,
    about,
)
_DESCRIPTION = (
    "Settings, publishing and previews for one org at a time. Routes under /admin need the right "
    "org_settings, and those under /data-products need data_product_read. Without org_settings, "
    "/quality/results needs quality_report, /metrics needs metrics_read, and /admin/harvest "
    "needs metadata_engine.resources.read for a GET and .write for the rest."
)


def create_app(service: Service) -> FastAPI:
    app = FastAPI(
        title="provisa-dagster",
        version=version("provisa-dagster"),
        description=_DESCRIPTION,
        docs_url=None,  # FastAPI's own viewers load from a CDN
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    for group in _GROUPS:
        app.include_router(group.router, responses=DOCUMENTED)
    app.include_router(health.router)
    _add_pages(app)

    async def refuse(_: Request, error: Exception) -> Response:
        return answer_to(error, hosted=service.hosted)

    for kind in (HTTPException, RequestValidationError):
        app.add_exception_handler(kind, refuse)
    app.add_middleware(Gate, service=service)
    return app


def _add_pages(app: FastAPI) -> None:
    pages = dict.fromkeys(PAGES, lambda _: FileResponse(_PAGE / "index.html")) | {
        "/docs": lambda _: HTMLResponse(reference_page(app.openapi())),
        "/docs.css": lambda _: Response(STYLE, media_type="text/css"),
        "/favicon.ico": lambda _: Response(status_code=204),
    }
    for path, respond in pages.items():
        app.add_route(path, respond, ["GET"], include_in_schema=False)
    app.mount("/static", StaticFiles(directory=_PAGE, check_dir=False))
