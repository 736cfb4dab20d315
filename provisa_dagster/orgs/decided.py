"""How what stewards accepted and locked lies over an org's model and targets."""

from collections.abc import Iterator
from dataclasses import replace

from provisa_dagster.model.accepted import Limits, holder_of
from provisa_dagster.model.types import Model
from provisa_dagster.orgs.target import Target
from provisa_dagster.orgs.validation import OrgSettings
from provisa_dagster.problems import Notice
from provisa_dagster.store.location import store_exists
from provisa_dagster.store.readback.records import Accepted, Decisions


def decided_revision(org: str) -> str | None:
    """Ask for it before the decisions, so that it is never newer than they are."""
    if not store_exists():
        return None
    from provisa_dagster.store.readback.decisions import read_serial  # SQLAlchemy is slow
    from provisa_dagster.store.settings import glancing_store

    serial = read_serial(glancing_store(), org)
    return f"decision {serial}" if serial else None


def decisions_of(org: str) -> Decisions:
    """It creates no store."""
    if not store_exists():
        return Decisions()
    from provisa_dagster.store.readback.decisions import read_decisions
    from provisa_dagster.store.settings import glancing_store

    return read_decisions(glancing_store(), org)


def with_locks(settings: OrgSettings, decisions: Decisions) -> OrgSettings:
    def locked(targets: dict[str, Target]) -> dict[str, Target]:
        return {
            name: replace(
                target, locked=frozenset(e.table for e in decisions.locks if e.catalog == name)
            )
            for name, target in targets.items()
        }

    return replace(settings, catalogs=locked(settings.catalogs), targets=locked(settings.targets))


def decision_notices(model: Model, settings: OrgSettings, decisions: Decisions) -> Iterator[Notice]:
    """`model` is as written, with nothing laid over it."""
    limits = Limits(model)
    for each in decisions.accepted:
        if remark := remark_on(model, limits, each):
            value = each.value
            what = f"the {value.field} accepted from {each.catalog}"
            yield Notice(value.asset, f"{what} {remark}; `pull --undo {value.id}` drops it")
    for lock in decisions.locks:
        if lock.catalog not in settings.catalogs:
            remedy = "if that was renamed, lock the table again under the new id"
            gone = f"it is locked to {lock.catalog}, which is no longer a catalog"
            yield Notice(lock.table, f"{gone}; {remedy}")


def remark_on(model: Model, limits: Limits, accepted: Accepted) -> str | None:
    value = accepted.value
    if reason := limits.why_not(value):
        return f"is not used: {reason}"
    holder = holder_of(model, value)
    written = holder.description if holder else None
    if value.field == "description" and written not in (accepted.replaces, value.text):
        return "hides a later edit in the model"
    return None
