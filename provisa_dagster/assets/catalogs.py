"""One asset per catalog id. A target is one org's partition of it."""

from collections.abc import Iterator, Mapping

import dagster as dg
from pydantic import Field

from provisa_dagster.assets.snapshot import SNAPSHOT_KEY
from provisa_dagster.assets.tables import table_of
from provisa_dagster.publish.options import Options
from provisa_dagster.publish.report import Report, TargetReport
from provisa_dagster.resources.catalogs import CatalogProviders
from provisa_dagster.snapshot.withheld import describe_withheld

PUBLISH_OP = "publish_catalogs"
_MOST_KINDS = 3
_REASONS_IN_DESCRIPTION = 5


class PublishConfig(dg.Config):
    dry_run: bool = Field(False, description="Plan, and send nothing.")
    allow_mass_retire: bool = Field(
        False, description="Retire the tables that left the model, however many they are."
    )
    allow_widening: bool = Field(
        False, description="Share the columns and tables whose mask or row rule is gone."
    )
    revision: str | None = Field(
        None, description="The revision that consent is for. Default: the one the run starts with."
    )


def catalog_key(catalog: str) -> dg.AssetKey:
    return dg.AssetKey(["catalog", catalog])


def catalog_assets(
    providers_by_catalog: Mapping[str, set[str]], orgs: dg.PartitionsDefinition[str]
) -> dg.AssetsDefinition:
    # Outputs are numbered, since a catalog's id need not be a legal Dagster name.
    outs = {
        f"catalog_{index}": _out(catalog, sorted(names))
        for index, (catalog, names) in enumerate(sorted(providers_by_catalog.items()))
    }

    @dg.multi_asset(
        name=PUBLISH_OP, outs=outs, deps=[SNAPSHOT_KEY], partitions_def=orgs, can_subset=True
    )
    def publish_catalogs(
        context: dg.AssetExecutionContext, config: PublishConfig, providers: CatalogProviders
    ) -> Iterator[dg.MaterializeResult[None]]:
        org = context.partition_key
        effective = providers.publication(org).effective
        settings = effective.settings
        targets = []
        for catalog in sorted(key.path[-1] for key in context.selected_asset_keys):
            if catalog in settings.targets and not effective.refusal:
                targets.append(settings.targets[catalog])
            else:  # yielding nothing would fail a backfill over all orgs
                why = (
                    effective.refusal if catalog in settings.targets else "not a target of this org"
                )
                yield dg.MaterializeResult(
                    asset_key=catalog_key(catalog), metadata={"skipped": why}
                )
        options = Options(
            config.dry_run, config.allow_mass_retire, config.revision, config.allow_widening
        )
        partial = []
        for report in providers.publish(org, targets, options, context.run.run_id):
            if not report.ok:
                partial.append(report)
            elif config.dry_run:
                context.log.info(f"{report.catalog}: {report.warnings[-1].message}")
            else:
                yield _materialized(report)
        if partial:
            raise _failure(Report.of(partial))

    return publish_catalogs


def _out(catalog: str, providers: list[str]) -> dg.AssetOut:
    return dg.AssetOut(
        key=catalog_key(catalog),
        dagster_type=dg.Nothing,
        is_required=False,
        group_name="provisa",
        kinds=set(providers[:_MOST_KINDS]),
        description=f"What this {' or '.join(providers)} catalog holds of each org's model.",
    )


def _materialized(report: TargetReport) -> dg.MaterializeResult[None]:
    warnings = [(each.asset, each.message) for each in dict.fromkeys(report.warnings)]
    return dg.MaterializeResult(
        asset_key=catalog_key(report.catalog),
        metadata={
            "provider": report.provider,
            "revision": report.revision,
            "published": report.published.total(),
            "published_by_kind": dict(report.published),
            "changed": report.changed,
            "retired": report.retired,
            "withheld": describe_withheld(report.withheld_tables) or "no table",
            "seconds": round(report.seconds, 2),
            "warnings": table_of(("asset", "warning"), warnings),
        },
    )


def _failure(report: Report) -> dg.Failure:
    rows = [(error.target, error.asset, error.message) for error in report.errors]
    catalogs = ", ".join(target.catalog for target in report.targets)
    reasons = "\n".join(": ".join(row) for row in rows[:_REASONS_IN_DESCRIPTION])
    return dg.Failure(
        f"The publish to {catalogs} was partial ({len(rows)} failed).\n{reasons}",
        metadata={"errors": table_of(("catalog", "asset", "reason"), rows)},
        allow_retries=False,
    )
