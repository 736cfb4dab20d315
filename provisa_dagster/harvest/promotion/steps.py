"""Promotion and approval in an org's model, wherever that is kept."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from filelock import FileLock

from provisa_dagster.harvest.promotion.approving import (
    Approval,
    Awaited,
    Decision,
    approve,
    awaited,
)
from provisa_dagster.harvest.promotion.entries import Entry
from provisa_dagster.harvest.promotion.model_files import edit_files
from provisa_dagster.harvest.promotion.promoting import Harvest, Promotion, promote
from provisa_dagster.model.collector import collector_paused
from provisa_dagster.orgs.connection_settings import SOURCE_ID
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.terms import with_terms
from provisa_dagster.problems import BadInput
from provisa_dagster.sources.database.editing import edit_model
from provisa_dagster.sources.location import Kind, kind_of, shown
from provisa_dagster.sources.open import open_source
from provisa_dagster.sources.portable import as_read
from provisa_dagster.store.audit import Act, record
from provisa_dagster.store.location import home
from provisa_dagster.store.store import Store

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Edited(Generic[_T]):
    outcome: _T
    written: list[str]
    """The files, or the database, that changed or in a dry run would."""


def promote_into(
    loader: OrgLoader,
    harvest: Harvest,
    patterns: Collection[str] | None,
    actor: str,
    *,
    prune: bool = False,
    dry_run: bool = False,
) -> Edited[Promotion]:
    if not re.fullmatch(SOURCE_ID, harvest.source):
        raise BadInput(
            "a source's id starts with a letter, and has up to 63 letters, digits, _ or -"
        )
    org = loader.model().org  # a model that is broken already says so here, with its lines
    change = partial(promote, harvest=harvest, patterns=patterns, prune=prune)
    edited = _edit(loader, org, change, harvest.source, dry_run)
    if edited.written and not dry_run:
        done = edited.outcome
        detail = {"tables": len(done.tables), "columns": len(done.columns), "prune": prune}
        _audit(Act(org, actor, "harvest.promote", harvest.source, detail))
    return edited


def approve_in(
    loader: OrgLoader, decision: Decision, actor: str, *, dry_run: bool = False
) -> Edited[Approval]:
    model = loader.model()
    edited = _edit(
        loader, model.org, partial(approve, model=model, decision=decision), None, dry_run
    )
    if edited.written and not dry_run:
        done = edited.outcome
        detail: dict[str, object] = {"tables": len(done.tables), "columns": len(done.columns)}
        detail |= {"roles": decision.roles, "patterns": decision.tables}
        _audit(Act(model.org, actor, "harvest.approve", decision.product, detail))
    return edited


def awaiting_approval(loader: OrgLoader) -> list[Awaited]:
    loader.model()
    return awaited(_written_data(loader))


def _audit(act: Act) -> None:
    with Store.open() as store:
        record(store, act)


def _written_data(loader: OrgLoader) -> Entry:
    source = open_source(loader.org.model, org=loader.org.id)
    try:
        return source.document().data
    finally:
        source.close()


def _edit(
    loader: OrgLoader, name: str, change: Callable[[Entry], _T], shard: str | None, dry_run: bool
) -> Edited[_T]:
    org, outcomes = loader.org, list[_T]()
    if kind_of(org.model) is Kind.API:
        raise BadInput(f"{shown(org.model)} is read-only; promote into a folder or a database")

    def apply(data: Entry) -> None:
        outcomes.append(change(data))

    if kind_of(org.model) is Kind.FILES:
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(home() / "promotion.lock"), collector_paused():
            written = edit_files(org.model, org.id, apply, shard, dry_run=dry_run)
        return Edited(outcomes[0], written)
    if dry_run:
        before = _written_data(loader)
        apply(after := as_read(before))
        changed = as_read(after) != before
    else:
        rows = edit_model(org.model, org.id, apply, allow_env=with_terms(org, name).allow_env)
        changed = bool(rows.added or rows.changed or rows.removed)
    return Edited(outcomes[0], [shown(org.model)] * changed)
