"""Who is asking, for which org, and whether they may. It is decided before any route is found."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from provisa_dagster.api.refusals import Refuse
from provisa_dagster.api.service import Service
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.org import Org
from provisa_dagster.orgs.permission import why_not_entitled
from provisa_dagster.orgs.saved import Layers
from provisa_dagster.orgs.saving import Edit, save
from provisa_dagster.store.audit import Act
from provisa_dagster.store.store import Store
from provisa_dagster.store.tokens import (
    DATA_PRODUCT_READ,
    HARVEST_READ,
    HARVEST_WRITE,
    METRICS_READ,
    ORG_SETTINGS,
    QUALITY_REPORT,
    RIGHTS,
    Token,
    ever_had_a_token,
    token_for,
)
from provisa_dagster.transport.addresses import host_of, is_loopback

WHOAMI = "/admin/whoami"
RESULTS = "/quality/results"
METRICS = "/metrics"
HARVEST = "/admin/harvest"
# For a CI job or a scraper, which should hold nothing more. An admin's token serves too.
_NARROW_RIGHTS = {RESULTS: QUALITY_REPORT, METRICS: METRICS_READ}
PAGES = ("/", "/admin", "/data-products")
_PUBLIC = frozenset({*PAGES, "/docs", "/docs.css", "/openapi.json", "/favicon.ico"})


@dataclass(frozen=True)
class Caller:
    service: Service
    name: str
    """Their org's id."""
    org: Org
    token: Token | None
    """None while the server is open."""

    @property
    def rights(self) -> Collection[str]:
        return self.token.rights if self.token else RIGHTS

    @property
    def store(self) -> Store:
        return self.service.store

    @property
    def loader(self) -> OrgLoader:
        return self.service.loader(self.org)

    @property
    def actor(self) -> str:
        return self.token.actor if self.token else "anyone on this machine (no token yet)"

    def act(self, action: str, subject: str | None = None, **detail: Any) -> Act:
        return Act(self.name, self.actor, action, subject, detail)

    @contextmanager
    def testing(self) -> Iterator[None]:
        """A hanging catalog holds a thread, and one org must not hold them all."""
        turns = self.service.turns_to_test[self.name]
        if not turns.acquire(blocking=False):
            raise Refuse(
                429, "busy", "too many connection tests are under way; wait for one to end"
            )
        try:
            yield
        finally:
            turns.release()

    def save(self, action: str, subject: str | None, edit: Edit) -> Layers:
        if self.service.options.settings_read_only:
            raise Refuse(403, "read_only", "the settings are read-only here; change their file")
        return save(self.loader, self.store, edit, self.act(action, subject))


def admit(service: Service, request: Request) -> Caller | None:
    """Raises `Refuse`. None for what is the same for everyone, such as the page's own files."""
    path = request.scope["path"]
    if path == "/healthz":
        return None
    public = path in _PUBLIC or path.startswith("/static/")
    is_open = not ever_had_a_token(service.store)
    if is_open:
        _require_local(request, public)
    if public:
        return None
    token = _token(service.store, request.headers.get("Authorization"), is_open)
    orgs = service.orgs()
    if path == METRICS and token is None and orgs:  # an open server's metrics are of every org
        return Caller(service, *next(iter(orgs.items())), None)
    name = _org_asked_for(orgs, host_of(request.headers.get("Host", "")), token)
    caller = Caller(service, name, orgs[name], token)
    right = DATA_PRODUCT_READ if path.startswith("/data-products/") else ORG_SETTINGS
    if right not in caller.rights:
        right = _narrow_right(request.method, path, caller.rights) or right
    if right not in caller.rights and path != WHOAMI:
        raise Refuse(403, "forbidden", f"the token lacks the right {right}", right=right)
    if reason := why_not_entitled(caller.org):
        raise Refuse(403, "not_entitled", reason, required_tier=caller.org.export_tier)
    return caller


def _narrow_right(method: str, path: str, held: Collection[str]) -> str | None:
    if path.startswith(f"{HARVEST}/"):  # whoever may write there may read there
        return HARVEST_READ if method == "GET" and HARVEST_WRITE not in held else HARVEST_WRITE
    return _NARROW_RIGHTS.get(path)


def _require_local(request: Request, public: bool) -> None:
    """Any page that the operator visits can make their browser call a loopback address."""
    host = request.headers.get("Host", "")
    own = f"{request.scope['scheme']}://{host}"
    sent_from = request.headers.get("Sec-Fetch-Site", "none")
    if not (
        is_loopback(host_of(host))
        and (request.client is None or is_loopback(request.client.host))
        and request.headers.get("Origin", own) == own
        and (public or sent_from in ("same-origin", "none"))
    ):
        raise Refuse(
            403,
            "foreign_site",
            "until a token is made, this server answers only its own page on its own machine; "
            "run `provisa-dagster tokens create`",
        )


def _token(store: Store, header: str | None, is_open: bool) -> Token | None:
    if not header and is_open:
        return None
    scheme, _, secret = (header or "").partition(" ")
    if scheme.lower() != "bearer":
        raise Refuse(401, "unauthorized", "send a token as `Authorization: Bearer TOKEN`")
    if (token := token_for(store, secret.strip())) is None:
        raise Refuse(401, "unauthorized", "the token is unknown or revoked")
    return token


def _org_asked_for(orgs: Mapping[str, Org], host: str, token: Token | None) -> str:
    named = []
    if len(orgs) > 1 and not host.rpartition(".")[2].isdecimal():
        named = [name for name in orgs if host.startswith(f"{name.lower()}.")]
        named = [name for name in named if len(name) == max(map(len, named))]
    if token:
        if token.org not in (named or orgs):
            raise Refuse(403, "forbidden", "the token is for another org")
        return token.org
    if len(named or orgs) != 1:
        detail = "name the org in the host, as in http://ORG.localhost:8000, or send its token"
        raise Refuse(400, "org_required", detail, orgs=list(orgs))
    return next(iter(named or orgs))


async def _caller(
    request: Request, _: Annotated[object, Depends(HTTPBearer(auto_error=False))]
) -> Caller:
    """The second parameter only tells the OpenAPI document how to sign in."""
    caller: Caller = request.state.caller
    return caller


Asker = Annotated[Caller, Depends(_caller)]
