"""Pushes an org's outstanding results, each target on its own thread."""

import threading
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor

from provisa_dagster.health.attempts import Activity
from provisa_dagster.orgs.effective import Effective, OrgLoader
from provisa_dagster.orgs.target import Target
from provisa_dagster.problems import BadInput
from provisa_dagster.publish.run import silently
from provisa_dagster.publish.snapshots import NO_ROLE, Snapshots
from provisa_dagster.publish.turn import Progress, Turn
from provisa_dagster.quality.delivery import NOT_PUSHING, Delivery
from provisa_dagster.quality.report import PushReport
from provisa_dagster.store.store import Store


def pushing_targets(effective: Effective, catalogs: Collection[str] | None = None) -> list[Target]:
    """Those named, or all that take results. Raises `BadInput` if they could not even be tried."""
    targets = effective.targets_or_refuse(catalogs)
    if effective.refusal:
        raise BadInput(effective.refusal)
    for target in targets if catalogs else ():
        if not target.pushes_quality:
            raise BadInput(f"{target.id}: {NOT_PUSHING if target.role else NO_ROLE}")
    if not (pushing := [target for target in targets if target.pushes_quality]):
        raise BadInput(
            f"no target of the org '{effective.org}' takes quality results; "
            "set `push_quality: true` on one under `metadata_export.targets`"
        )
    return pushing


def push(
    loader: OrgLoader,
    store: Store,
    catalogs: Collection[str] | None = None,
    progress: Progress = silently,
) -> list[PushReport]:
    effective = loader.load()
    snapshots, cancelled = Snapshots(store), threading.Event()
    deliveries = [
        Delivery(
            Turn(loader, effective, each, store, progress, cancelled, Activity.PUSH), snapshots
        )
        for each in pushing_targets(effective, catalogs)
    ]
    with ThreadPoolExecutor(len(deliveries), "target") as pool:
        try:
            return list(pool.map(Delivery.run, deliveries))
        finally:
            cancelled.set()
