"""What every request passes first: who may, how large, and whether its text can be stored."""

from pydantic_core import from_json
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from provisa_dagster.api.access import admit
from provisa_dagster.api.refusals import Refuse, answer_to
from provisa_dagster.api.service import Service

LARGEST_BODY = 1 << 20
WEBHOOK = "/admin/model-changes"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; font-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Gate:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope, receive)
        try:
            request.state.caller = await run_in_threadpool(admit, self._service, request)
            unread = [{"type": "http.request", "body": await _checked_body(request)}]

            async def replay() -> Message:
                return unread.pop() if unread else await receive()

            await self._app(scope, replay, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            await answer_to(error, hosted=self._service.hosted)(scope, receive, send_with_headers)


async def _checked_body(request: Request) -> bytes:
    too_large = Refuse(
        413, "too_large", f"a request's body may have {LARGEST_BODY:,} bytes at most"
    )
    if int(request.headers.get("Content-Length", 0)) > LARGEST_BODY:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_BODY:
            raise too_large
    path = request.scope["path"]
    try:
        sent = from_json(body, allow_inf_nan=False) if body and path != WEBHOOK else None
    except ValueError as error:
        raise Refuse(400, "invalid_request", f"the body is not JSON: {error}") from None
    if not _storable([path, *request.query_params.values(), sent], depth=12):
        raise Refuse(400, "invalid_request", "it holds a NUL, an infinity, or too deep a nesting")
    return bytes(body)


def _storable(value: object, depth: int) -> bool:
    if isinstance(value, dict | list):
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        return depth > 0 and all(_storable(each, depth - 1) for each in parts)
    return (
        "\0" not in value if isinstance(value, str) else value not in (float("inf"), -float("inf"))
    )
