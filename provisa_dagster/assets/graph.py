"""The assets and the one job, for a given set of orgs."""

from collections.abc import Sequence

import dagster as dg

from provisa_dagster.assets.catalogs import catalog_assets
from provisa_dagster.assets.snapshot import snapshot_asset
from provisa_dagster.orgs.outline import Outline
from provisa_dagster.resources.catalogs import CatalogProviders, OrgDirectory

PUBLISH_JOB = "publish"


def publishing_definitions(outlines: Sequence[Outline], directory: OrgDirectory) -> dg.Definitions:
    orgs = dg.StaticPartitionsDefinition(sorted(outline.org for outline in outlines))
    providers: dict[str, set[str]] = {}
    for outline in outlines:
        for catalog, provider in outline.providers.items():
            providers.setdefault(catalog, set()).add(provider)
    assets = [snapshot_asset(orgs), *([catalog_assets(providers, orgs)] if providers else [])]
    job = dg.define_asset_job(
        PUBLISH_JOB, selection=assets, description="Makes one org's catalogs equal to its model."
    )
    return dg.Definitions(
        assets=assets,
        jobs=[job],
        resources={"providers": CatalogProviders(directory=directory)},
        # Targets share the run's snapshots, and run on threads.
        executor=dg.in_process_executor,
    )
