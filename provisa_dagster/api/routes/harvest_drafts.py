"""Promote harvested tables to drafts, and approve them. Both change the model."""

from fastapi import APIRouter
from pydantic import Field

from provisa_dagster.api.access import Asker, Caller
from provisa_dagster.api.refusals import Refuse, require_current
from provisa_dagster.api.routes.harvest_snapshots import Limit, Offset, Search, saved_or_404
from provisa_dagster.api.shapes import Request, Shape
from provisa_dagster.harvest.extracting import connection_named
from provisa_dagster.harvest.promotion.approving import Approval, Awaited, Decision
from provisa_dagster.harvest.promotion.promoting import Harvest, Promotion
from provisa_dagster.harvest.promotion.steps import approve_in, awaiting_approval, promote_into
from provisa_dagster.sources.location import Kind, kind_of

router = APIRouter(prefix="/admin/drafts")


class PromotionRequest(Request):
    connection: str
    snapshot: int | None = Field(None, ge=1, lt=2**31)
    """By default, its latest."""
    tables: list[str] | None = Field(None, min_length=1)
    """As in `orders`, `sales.orders` or `shop.sales.*`. By default, all."""
    prune: bool = False
    """Also remove what is no longer in the source."""
    dry_run: bool = False


class ApprovalRequest(Request):
    tables: list[str] | None = Field(min_length=1)
    """Patterns, as for a promotion. Null is all that awaits approval."""
    roles: list[str]
    domain: str | None = None
    product: str | None = None
    """Both are for drafts, and a new one is declared."""
    withhold: tuple[str, ...] = ()
    """Columns to grant to nobody, as in `ssn` or `people.ssn`."""
    revision: str | None = None
    """As last read. It is refused with 409 if the model has changed since."""
    dry_run: bool = False


class DraftPage(Shape):
    revision: str
    unwritable: str | None
    """Why the model cannot be changed here, if it cannot."""
    products: dict[str, str]
    """The domain of each product."""
    total: int
    tables: list[Awaited]


@router.get("")
def list_drafts(
    caller: Asker, search: Search = "", offset: Offset = 0, limit: Limit = 50
) -> DraftPage:
    """The drafts, and the new columns of approved tables, that await approval."""
    model, wanted = caller.loader.model(), search.strip().casefold()
    tables = [each for each in awaiting_approval(caller.loader) if wanted in each.name.casefold()]
    return DraftPage(
        revision=model.revision,
        unwritable=_why_unwritable(caller),
        products={product.id: product.domain for product in model.products.values()},
        total=len(tables),
        tables=tables[offset : offset + limit],
    )


@router.post("/promote")
def promote_tables(caller: Asker, asked: PromotionRequest) -> Promotion:
    """Write a snapshot's tables into the model as drafts. People's edits are kept."""
    _require_writable(caller)
    saved = saved_or_404(caller, asked.connection, asked.snapshot)
    harvest = Harvest.of(connection_named(caller.loader.load(), asked.connection), saved.extraction)
    edited = promote_into(
        caller.loader, harvest, asked.tables, caller.actor, prune=asked.prune, dry_run=asked.dry_run
    )
    return edited.outcome


@router.post("/approve")
def approve_drafts(caller: Asker, asked: ApprovalRequest) -> Approval:
    """Once approved, a table is published to each target whose role is served it."""
    _require_writable(caller)
    require_current(asked.revision, caller.loader.model().revision)
    decision = Decision(asked.tables, asked.roles, asked.domain, asked.product, asked.withhold)
    return approve_in(caller.loader, decision, caller.actor, dry_run=asked.dry_run).outcome


def _require_writable(caller: Caller) -> None:
    if reason := _why_unwritable(caller):
        raise Refuse(403, "read_only", reason)


def _why_unwritable(caller: Caller) -> str | None:
    kind = kind_of(caller.org.model)
    if kind is Kind.API:
        return "the model comes from another service, so it is changed there"
    if caller.service.options.settings_read_only:
        return "this server is read-only; use `provisa-dagster harvest promote` and `approve`"
    # The operator's files are trusted, and several orgs may share them.
    if kind is Kind.FILES and caller.org.hosted:
        return "a hosted org's model can be changed here only if it is kept in a database"
    return None
