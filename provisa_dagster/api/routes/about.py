"""The caller, and the facts that a form needs."""

import logging
from datetime import datetime
from functools import cache
from itertools import islice
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from cronsim import CronSim
from fastapi import APIRouter, Query

from provisa_dagster.api.access import WHOAMI, Asker
from provisa_dagster.api.shapes import Shape
from provisa_dagster.catalogs.registry import provider_names, provider_type
from provisa_dagster.model.document import Document
from provisa_dagster.model.references import References
from provisa_dagster.orgs.export import ExportSettings
from provisa_dagster.orgs.fields import credential_keys, steers
from provisa_dagster.orgs.reading import Reader
from provisa_dagster.orgs.saved import EXPORT, SAVED
from provisa_dagster.problems import BadInput
from provisa_dagster.publish.faults import describe_fault
from provisa_dagster.store.audit import read_audit

router = APIRouter(tags=["About"])
_log = logging.getLogger(__name__)


class Identity(Shape):
    org: str
    rights: list[str]
    role: str | None
    """The role as which data products are read."""
    token: str | None
    """Its id and name. Null while the server is open."""
    open: bool
    """No token has been made yet, so anyone on the server's machine may do anything."""
    read_only: bool
    hosted: bool
    dagster_url: str | None


class Choice(Shape):
    id: str
    description: str
    parent: str | None
    built_in: bool


class ModelOutline(Shape):
    org: str
    tables: int
    roles: list[Choice]
    domains: list[Choice]
    sources: list[str]


class ProviderForm(Shape):
    name: str
    title: str
    beta: bool
    catalog_schema: dict[str, Any]
    """JSON Schema of a catalog's settings. A credential is `writeOnly`."""
    target_schema: dict[str, Any]
    credentials: list[str]
    address_keys: list[str]
    """When one of these changes, every credential must be entered again or cleared."""


class CronTimes(Shape):
    cron: str
    timezone: str
    next: list[datetime]


class Change(Shape):
    setting: str
    before: Any
    after: Any


class AuditEntry(Shape):
    id: int
    at: datetime
    actor: str
    action: str
    """`catalog.save`, `.remove` or `.reset`; `export.save` or `.reset`; `publish`; `retire`;
    `model.changed`; `token.create` or `.revoke`; `keys.rotate`; `connection.save`, `.remove` or
    `.reset`; `harvest.extract`, `.promote` or `.approve`."""
    subject: str | None
    """A catalog's or a token's id."""
    changes: list[Change]
    detail: dict[str, Any]


@router.get(WHOAMI)
def who_am_i(caller: Asker) -> Identity:
    """Any token may ask. An open server with several orgs answers 400, with them in `params`."""
    token = caller.token
    return Identity(
        org=caller.name,
        rights=list(caller.rights),
        role=token.role if token else None,
        token=token.actor if token else None,
        open=token is None,
        read_only=caller.service.options.settings_read_only,
        hosted=caller.org.hosted,
        dagster_url=caller.service.dagster_url,
    )


@router.get("/admin/model")
def read_model(caller: Asker) -> ModelOutline:
    """The roles and domains that settings may name."""
    model = caller.loader.model()
    roles, domains = (
        [Choice.model_validate(each, from_attributes=True) for each in things.values()]
        for things in (model.roles, model.domains)
    )
    return ModelOutline(
        org=model.org,
        tables=len(model.tables),
        roles=roles,
        domains=domains,
        sources=list(model.sources),
    )


@router.get("/admin/providers")
def list_providers(_: Asker) -> list[ProviderForm]:
    """Each installed provider with its own settings."""
    return provider_forms()


@router.get("/admin/cron")
def next_times(
    _: Asker,
    cron: Annotated[str, Query(min_length=1, max_length=200, examples=["0 6 * * *"])],
    timezone: Annotated[str, Query(max_length=200, examples=["Europe/Paris"])] = "UTC",
    count: Annotated[int, Query(ge=1, le=20)] = 5,
) -> CronTimes:
    """When a schedule would next fire, or why it is refused."""
    reader = Reader(Document.of({}, SAVED).untrusted(), References(""))
    written = {"reconcile_cron": cron, "reconcile_timezone": timezone}
    if (export := reader.read(ExportSettings, (EXPORT,), written)) is None:
        raise BadInput(reader.problems)
    times = CronSim(export.reconcile_cron, datetime.now(ZoneInfo(export.reconcile_timezone)))
    return CronTimes(
        cron=export.reconcile_cron,
        timezone=export.reconcile_timezone,
        next=list(islice(times, count)),
    )


@router.get("/admin/audit")
def read_audit_log(
    caller: Asker,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    before: Annotated[int | None, Query(ge=0, lt=2**31, description="An entry's `id`")] = None,
) -> list[AuditEntry]:
    """Who changed which setting, or published, and when. Newest first."""
    return [
        AuditEntry(changes=row["detail"].pop("changes", []), **row)
        for row in read_audit(caller.store, caller.name, limit, before)
    ]


@cache
def provider_forms() -> list[ProviderForm]:
    forms = []
    for name in provider_names():
        try:
            forms.append(_form(name))
        except Exception as error:  # anyone's package may register one
            _log.warning("The provider %s cannot be loaded: %s", name, describe_fault(error))
    return forms


def _form(name: str) -> ProviderForm:
    provider = provider_type(name)
    kind = provider.catalog_settings
    schema = kind.model_json_schema()
    for key in credential_keys(kind):
        schema["properties"][key] |= {"writeOnly": True, "format": "password"}
    return ProviderForm(
        name=name,
        title=getattr(provider, "title", name).removesuffix(" (beta)"),
        beta=getattr(provider, "beta", False),
        catalog_schema=schema,
        target_schema=provider.target_settings.model_json_schema(),
        credentials=credential_keys(kind),
        address_keys=list(filter(steers, kind.model_fields)),
    )
