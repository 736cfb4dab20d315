"""The governed snapshot: an org's model, validated and scoped for each of its targets."""

from hashlib import sha256

import dagster as dg

from provisa_dagster.assets.tables import table_of
from provisa_dagster.publish.snapshots import NO_ROLE
from provisa_dagster.resources.catalogs import CatalogProviders
from provisa_dagster.snapshot.document import snapshot_json
from provisa_dagster.snapshot.withheld import Scoped, describe_withheld

SNAPSHOT_KEY = dg.AssetKey("governed_snapshot")


def snapshot_asset(orgs: dg.PartitionsDefinition[str]) -> dg.AssetsDefinition:
    @dg.asset(key=SNAPSHOT_KEY, partitions_def=orgs, group_name="provisa", kinds={"yaml"})
    def governed_snapshot(
        context: dg.AssetExecutionContext, providers: CatalogProviders
    ) -> dg.MaterializeResult[None]:
        """What each target's role may read of the org's model.

        Only its counts are stored, so a later publish can never bring back a revoked column.
        """
        publication = providers.publication(context.partition_key)
        model, targets = publication.effective.model, publication.effective.settings.targets
        scoped = {
            name: publication.snapshots.of(model, target)
            for name, target in targets.items()
            if target.role
        }
        warnings = [(each.asset, each.message) for each in model.warnings]
        warnings += [(name, NO_ROLE) for name in targets if name not in scoped]
        for notice in publication.left_live():
            context.log.warning(f"{notice.asset}: {notice.message}")
            warnings.append((notice.asset, notice.message))
        for name, each in scoped.items():
            warnings += [(warning.asset, warning.message) for warning in each.warnings]
            if nothing := each.why_empty():
                context.log.warning(f"{name}: {nothing}")
                warnings.append((name, nothing))
        return dg.MaterializeResult(
            data_version=_version(scoped),
            metadata={
                "revision": publication.effective.revision,
                "model_tables": len(model.tables),
                "targets": _counts(scoped),
                "warnings": table_of(("asset", "warning"), list(dict.fromkeys(warnings))),
            },
        )

    return governed_snapshot


def _counts(scoped: dict[str, Scoped]) -> dg.TableMetadataValue:
    rows = [
        (
            name,
            each.snapshot.role,
            len(each.snapshot.tables),
            sum(len(table.columns) for table in each.snapshot.tables),
            describe_withheld(each.withheld_tables_by_cause()),
        )
        for name, each in scoped.items()
    ]
    return table_of(("catalog", "role", "tables", "columns", "withheld"), rows)


def _version(scoped: dict[str, Scoped]) -> dg.DataVersion:
    digest = sha256()
    for each in {id(each): each for each in scoped.values()}.values():
        digest.update(snapshot_json(each.snapshot))
    return dg.DataVersion(digest.hexdigest()[:16])
