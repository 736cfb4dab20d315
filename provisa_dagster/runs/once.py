"""Runs the publish job once in this process, with no server."""

from collections.abc import Sequence
from dataclasses import asdict

import dagster as dg

from provisa_dagster.assets.catalogs import PUBLISH_OP, catalog_key
from provisa_dagster.assets.graph import PUBLISH_JOB, publishing_definitions
from provisa_dagster.assets.snapshot import SNAPSHOT_KEY
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.outline import outline_of
from provisa_dagster.publish.options import Options
from provisa_dagster.publish.report import Report, TargetReport
from provisa_dagster.publish.turn import Progress
from provisa_dagster.resources.catalogs import OrgDirectory
from provisa_dagster.runs.instance import open_instance
from provisa_dagster.store.audit import Act, operator, record
from provisa_dagster.store.reports import reports_of_run
from provisa_dagster.store.store import Store


def publish_once(
    loader: OrgLoader, catalogs: Sequence[str], options: Options, progress: Progress
) -> Report:
    outline = outline_of(loader.load().org, loader)
    definitions = publishing_definitions([outline], OrgDirectory(lambda _: loader, progress))
    with Store.open() as store, open_instance(store) as instance:
        detail = asdict(options) | {"catalogs": list(catalogs)}
        record(store, Act(outline.org, operator(), "publish", detail=detail))
        result = definitions.resolve_job_def(PUBLISH_JOB).execute_in_process(
            run_config={
                "ops": {PUBLISH_OP: {"config": asdict(options)}},
                "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
            },
            instance=instance,
            partition_key=outline.org,
            asset_selection=[SNAPSHOT_KEY, *map(catalog_key, catalogs)],
            raise_on_error=False,
        )
        documents = reports_of_run(store, result.run_id)
    reports = {each["catalog"]: TargetReport.from_document(each) for each in documents}
    for catalog in set(catalogs) - reports.keys():
        reports[catalog] = TargetReport(catalog, outline.providers[catalog])
        reports[catalog].stop(_why_it_ended(result))
    return Report.of(reports.values(), result.run_id)


def _why_it_ended(result: dg.ExecuteInProcessResult) -> str:
    for event in result.all_events:
        if error := getattr(event.event_specific_data, "error", None):
            return f"the run ended first: {(error.cause or error).message.strip()}"
    return "the run ended without publishing to it"
