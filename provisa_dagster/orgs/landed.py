"""The second target that a warehouse target gives rise to: its landed-table reconcile."""

from dataclasses import replace

from provisa_dagster.catalogs.abilities import Lands
from provisa_dagster.catalogs.settings import TargetSettings
from provisa_dagster.catalogs.warehouse.settings import WarehouseTarget
from provisa_dagster.orgs.target import Target


def landed_role(target: TargetSettings | None) -> str | None:
    return target.landed.role if isinstance(target, WarehouseTarget) and target.landed else None


def landed_target(target: Target) -> Target | None:
    """It has no role unless the target opts in, and can then only be checked and retired."""
    if not isinstance(target.provider, Lands):
        return None
    name, settings = f"{target.id}-landed", target.destination.target
    destination = replace(
        target.destination,
        catalog=target.catalog.model_copy(update={"id": name}),
        target=settings.model_copy(update={"catalog": name, "role": landed_role(settings)}),
    )
    return replace(
        target,
        destination=destination,
        provider=target.provider.landed(destination),
        every_table=True,
    )
