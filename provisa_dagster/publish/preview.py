"""What a publish would do, compared with the last one or with another model. It sends nothing."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, cast

from provisa_dagster.catalogs.protocol import Bindings, Body
from provisa_dagster.catalogs.warehouse.engine_url import UNSET
from provisa_dagster.catalogs.warehouse.statements import SQL
from provisa_dagster.orgs.effective import Effective
from provisa_dagster.orgs.target import Target
from provisa_dagster.problems import BadInput, Notice
from provisa_dagster.publish.bodies import is_digest
from provisa_dagster.publish.differences import Difference, differences
from provisa_dagster.publish.exposure import Exposure, Widening, exposure_of, widenings
from provisa_dagster.publish.live_shares import left_live, sharing_targets
from provisa_dagster.publish.plan import Action, Plan, binding_of, make_plan
from provisa_dagster.publish.retirement import MassRetirement
from provisa_dagster.publish.script import script_of
from provisa_dagster.publish.snapshots import NO_ROLE, Snapshots
from provisa_dagster.publish.widening import Unshared, guarded_plan, unshared_in
from provisa_dagster.transport.credential import Credential

if TYPE_CHECKING:
    from provisa_dagster.store.store import Store


@dataclass(frozen=True, slots=True)
class Step:
    key: str
    kind: str
    asset: str
    action: Action
    body: Body | None
    """None for a retirement, since what is retired may be withheld."""
    differences: tuple[Difference, ...] = ()
    withheld: bool = False


@dataclass(frozen=True)
class TargetPreview:
    target: Target
    steps: tuple[Step, ...] = ()
    widenings: tuple[Widening, ...] = ()
    mass: MassRetirement | None = None
    withheld_tables: dict[str, int] = field(default_factory=dict)
    warnings: tuple[Notice, ...] = ()
    waiting: tuple[Notice, ...] = ()
    """What would widen a share, and is left out of the steps until somebody consents."""
    sql: tuple[str, ...] = ()

    def counts(self) -> Counter[Action]:
        return Counter(step.action for step in self.steps)

    def document(self) -> dict[str, Any]:
        return {
            "catalog": self.target.id,
            "provider": self.target.catalog.provider,
            "role": self.target.role,
            "widenings": [asdict(widening) for widening in self.widenings],
            "needs_allow_widening": [asdict(each) for each in self.waiting],
            "sql": list(self.sql),
            "mass_retire": asdict(self.mass) if self.mass else None,
            "withheld_tables": self.withheld_tables,
            "warnings": [asdict(warning) for warning in self.warnings],
            "items": [_step_document(step) for step in self.steps],
        }


@dataclass(frozen=True)
class Preview:
    org: str
    revision: str
    targets: tuple[TargetPreview, ...]
    warnings: tuple[Notice, ...] = ()

    @property
    def widens(self) -> bool:
        return any(target.widenings or target.waiting for target in self.targets)

    def document(self) -> dict[str, Any]:
        return {
            "org": self.org,
            "revision": self.revision,
            "warnings": [asdict(warning) for warning in self.warnings],
            "targets": [target.document() for target in self.targets],
        }


def preview(
    effective: Effective, store: "Store | None", catalogs: Collection[str] | None = None
) -> Preview:
    """Against what the store says was last published; with no store, nothing was."""
    targets = effective.select(catalogs)
    if unset := [problem for target in targets for problem in target.unset]:
        raise BadInput(unset)
    snapshots = Snapshots(store)
    notes = _notes(effective)
    if store is not None:
        from provisa_dagster.store.sharing import live_shares

        targets = [_where_last_published(store, target) for target in targets]
        notes += (*left_live(effective, live_shares(store, effective.org)),)
    previews = (_preview(effective, snapshots, t, *_last_published(store, t)) for t in targets)
    return Preview(effective.org, effective.revision, tuple(previews), notes)


def preview_against(
    effective: Effective, old: Effective | None, catalogs: Collection[str] | None = None
) -> Preview:
    """Against what `old` would publish. It needs no store, no address and no secret."""
    snapshots, old_snapshots = Snapshots(), Snapshots()
    previews = tuple(
        _preview(effective, snapshots, target, *_would_publish(old, old_snapshots, target))
        for target in effective.select(catalogs)
    )
    removed = [
        Notice(name, "no longer a target; what was published there stays until it is retired")
        for name in (old.settings.targets if old else ())
        if name not in effective.settings.targets
    ]
    shared = {name: t.provider.address for name, t in (sharing_targets(old) if old else {}).items()}
    notes = (*_notes(effective), *removed, *left_live(effective, shared))
    return Preview(effective.org, effective.revision, previews, notes)


def _notes(effective: Effective) -> tuple[Notice, ...]:
    if not effective.settings.targets:
        return (
            Notice(effective.org, "there are no targets under `metadata_export`"),
            *effective.hidden,
        )
    refusal = (Notice(effective.org, effective.refusal),) if effective.refusal else ()
    return (*refusal, *effective.hidden)


def _where_last_published(store: "Store", target: Target) -> Target:
    """With its engine URL unset, a target is planned for the address that it last had."""
    from provisa_dagster.store.sharing import last_address

    destination = target.destination
    if UNSET not in target.provider.address:
        return target
    if address := last_address(store, destination.org, target.id, target.catalog.provider):
        engine = replace(destination.engine, url=Credential(address))
        destination = replace(destination, engine=engine)
    return replace(target, destination=destination, provider=type(target.provider)(destination))


def _last_published(store: "Store | None", target: Target) -> tuple[Bindings, Exposure, Unshared]:
    if store is None:
        return {}, {}, {}
    from provisa_dagster.store.ledger import ledger_of  # SQLAlchemy, only where there is a store

    ledger = ledger_of(store, target.destination, target.provider)
    return ledger.bindings(), cast(Exposure, ledger.exposure()), ledger.unshared() or {}


def _would_publish(
    old: Effective | None, snapshots: Snapshots, target: Target
) -> tuple[Bindings, Exposure, Unshared]:
    before = old.settings.targets.get(target.id) if old else None
    if old is None or before is None or before.role is None or _site(before) != _site(target):
        return {}, {}, {}
    if old.refusal:
        return {}, {}, {}
    scoped = snapshots.of(old.model, before)
    items = make_plan(before.provider, scoped, {}).items
    bound = {key: binding_of(item) for key, item in items.items()}
    return bound, exposure_of(scoped.snapshot), unshared_in(scoped.snapshot)


def _site(target: Target) -> tuple[str, str, str]:
    return target.catalog.provider, target.provider.address, target.destination.namespace


def _preview(
    effective: Effective,
    snapshots: Snapshots,
    target: Target,
    bound: Bindings,
    last: Exposure,
    unshared: Unshared,
) -> TargetPreview:
    if target.role is None:
        return TargetPreview(target, warnings=(Notice(target.id, NO_ROLE),))
    scoped = snapshots.of(effective.model, target, last)
    guarded = guarded_plan(target.provider, scoped, bound, unshared)
    plan = guarded.plan
    retirement = plan.retirement(bound)
    gone = {binding.key for binding in retirement.gone}
    retirements = [
        Step(each.key, each.kind, each.asset, Action.RETIRE, None, withheld=each.key not in gone)
        for each in retirement.all
    ]
    warnings = [*scoped.warnings, *(Notice(each.asset, each.message) for each in plan.skipped)]
    if nothing := scoped.why_empty():
        warnings.insert(0, Notice(target.id, nothing))
    return TargetPreview(
        target,
        (*_writes(plan, bound), *retirements),
        tuple(widenings(last, exposure_of(scoped.snapshot))),
        retirement.mass,
        plan.scoped.withheld_tables_by_cause(),
        tuple(warnings),
        guarded.waiting,
        script_of(plan, bound, retirement),
    )


def _writes(plan: Plan, bound: Bindings) -> Iterator[Step]:
    for key, item in plan.items.items():
        action = plan.actions[key]
        before = bound[key].body if action is Action.CHANGE else None
        changes = () if before is None or is_digest(before) else differences(before, item.body)
        changes = (each for each in changes if each.path.partition("[")[0] != SQL)
        yield Step(key, item.kind, item.asset, action, item.body, tuple(changes))


def _step_document(step: Step) -> dict[str, Any]:
    document = {
        "key": step.key,
        "kind": step.kind,
        "asset": step.asset,
        "action": step.action.value,
    }
    return document | {"body": step.body, "changes": [asdict(each) for each in step.differences]}
