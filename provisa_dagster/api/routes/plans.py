"""What a publish would do, and what unsaved settings would change."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from provisa_dagster.api.access import Asker, Caller
from provisa_dagster.api.refusals import not_found
from provisa_dagster.api.routes.catalogs import CatalogEdit
from provisa_dagster.api.routes.export import ExportEdit
from provisa_dagster.api.shapes import Request, Shape, Warning
from provisa_dagster.orgs.editing import with_entry
from provisa_dagster.orgs.effective import Effective
from provisa_dagster.orgs.saved import Layers
from provisa_dagster.orgs.saving import tried
from provisa_dagster.orgs.sections import CATALOGS
from provisa_dagster.problems import BadInput
from provisa_dagster.publish.exposure import Exposure, exposure_of, narrowings, widenings
from provisa_dagster.publish.plan import Action
from provisa_dagster.publish.preview import TargetPreview, preview

router = APIRouter(tags=["Previews"])
Limit = Annotated[int, Query(ge=1, le=1000, description="How many entries a list may have")]
Offset = Annotated[int, Query(ge=0)]


class Shift(Shape):
    asset: str
    kind: str
    """`table`, `column`, `masked`, `rls_restricted` or `visibility_restricted`."""
    message: str


class Shifts(Shape):
    total: int
    first: list[Shift]


class PlannedItem(Shape):
    key: str
    kind: str
    asset: str
    action: Action
    withheld: bool
    """For a retirement: the model still has it, and the role may no longer read it."""
    changes: list[str]
    """For a change: the paths in its body that differ."""


class MassRetire(Shape):
    vanished: int
    published: int


class TargetPlan(Shape):
    catalog: str
    provider: str
    role: str | None
    counts: dict[Action, int]
    widens: Shifts
    mass_retire: MassRetire | None
    """Set when the publish would need `allow_mass_retire`."""
    needs_allow_widening: list[Warning]
    withheld_tables: dict[str, int]
    warnings: list[Warning]
    total: int
    """How many items match `action`."""
    items: list[PlannedItem]
    """One page, with those that are kept last."""


class Plan(Shape):
    revision: str
    warnings: list[Warning]
    targets: list[TargetPlan]


class Draft(Request):
    """Settings that are not saved. Each part is what its own route would be sent."""

    catalogs: dict[str, CatalogEdit] = Field(default_factory=dict)
    export: ExportEdit | None = None


class Size(Shape):
    role: str | None
    tables: int
    columns: int


class TargetChange(Shape):
    catalog: str
    before: Size | None
    """Null for a new target."""
    after: Size | None
    """Null for a target that is removed. What was published there stays."""
    widens: Shifts
    narrows: Shifts


class DraftPreview(Shape):
    targets: list[TargetChange]


@router.get("/admin/plan")
def read_plan(
    caller: Asker,
    catalog: str | None = None,
    action: Action | None = None,
    offset: Offset = 0,
    limit: Limit = 100,
) -> Plan:
    """What a publish would add, change and retire, at one target or all. It has no bodies."""
    effective = caller.loader.load()
    if catalog is not None and catalog not in effective.settings.targets:
        raise not_found("target")
    planned = preview(effective, caller.store, None if catalog is None else [catalog])
    return Plan(
        revision=planned.revision,
        warnings=warnings_of(planned.warnings),
        targets=[_plan(each, action, offset, limit) for each in planned.targets],
    )


@router.post("/admin/preview")
def preview_settings(caller: Asker, draft: Draft, limit: Limit = 100) -> DraftPreview:
    """What each target would newly show, and no longer show. It refuses what a save would."""
    layers = saved = caller.loader.layers()
    for name, edit in draft.catalogs.items():
        layers = Layers(layers.files, with_entry(layers, CATALOGS, name, edit.settings()))
    if draft.export:
        layers = Layers(layers.files, draft.export.applied(layers))
    after = _shown(caller, tried(caller.loader, layers, saved))
    try:
        before = _shown(caller, caller.loader.load())
    except BadInput:  # the draft mends them
        before = {}
    changes = []
    for name in after | before:
        (was, then), (will, now) = (each.get(name, (None, {})) for each in (before, after))
        change = TargetChange(
            catalog=name,
            before=was,
            after=will,
            widens=_shifts(widenings(then, now), limit),
            narrows=_shifts(narrowings(then, now) if will and will.role else (), limit),
        )
        changes.append(change)
    return DraftPreview(targets=changes)


def warnings_of(notices: Iterable[Any]) -> list[Warning]:
    return [Warning(**asdict(each)) for each in dict.fromkeys(notices)]


def _shown(caller: Caller, effective: Effective) -> dict[str, tuple[Size | None, Exposure]]:
    snapshots = caller.service.snapshots(caller.name)
    shown: dict[str, tuple[Size | None, Exposure]] = {}
    for name, target in effective.settings.targets.items():
        exposure = (
            exposure_of(snapshots.of(effective.model, target).snapshot) if target.role else {}
        )
        columns = sum(len(table["columns"]) for table in exposure.values())
        shown[name] = Size(role=target.role, tables=len(exposure), columns=columns), exposure
    return shown


def _shifts(found: Iterable[Any], limit: int) -> Shifts:
    listed = list(found)
    return Shifts(total=len(listed), first=[Shift(**asdict(each)) for each in listed[:limit]])


def _plan(planned: TargetPreview, action: Action | None, offset: int, limit: int) -> TargetPlan:
    steps = [step for step in planned.steps if action in (None, step.action)]
    steps.sort(key=lambda step: step.action is Action.KEEP)
    counts: Counter[Action] = planned.counts()
    return TargetPlan(
        catalog=planned.target.id,
        provider=planned.target.catalog.provider,
        role=planned.target.role,
        counts={each: counts[each] for each in Action},
        widens=_shifts(planned.widenings, limit),
        mass_retire=MassRetire(**asdict(planned.mass)) if planned.mass else None,
        needs_allow_widening=warnings_of(planned.waiting),
        withheld_tables=planned.withheld_tables,
        warnings=warnings_of(planned.warnings),
        total=len(steps),
        items=[
            PlannedItem(
                key=step.key,
                kind=step.kind,
                asset=step.asset,
                action=step.action,
                withheld=step.withheld,
                changes=[each.path for each in step.differences],
            )
            for step in steps[offset : offset + limit]
        ],
    )
