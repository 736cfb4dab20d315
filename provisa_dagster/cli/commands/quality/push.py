"""deliver the stored results to the targets that set push_quality"""

from argparse import ArgumentParser, Namespace

from provisa_dagster.cli.arguments import add_catalogs, add_model, org_of
from provisa_dagster.cli.output import Exit, complain, plural, say, say_json, warn
from provisa_dagster.cli.progress import progress_bars
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.publish.run import require_connectable
from provisa_dagster.quality.push import push, pushing_targets
from provisa_dagster.quality.report import PushReport
from provisa_dagster.store.store import Store


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_catalogs(parser)
    parser.add_argument("--json", action="store_true", help="print the report as JSON")


def run(arguments: Namespace) -> Exit:
    loader = OrgLoader(org_of(arguments))
    require_connectable(pushing_targets(loader.load(), arguments.catalogs))
    with Store.open() as store, progress_bars("Connecting") as progress:
        reports = push(loader, store, arguments.catalogs, progress)
    for report in reports:
        if not arguments.json:
            say(_summary(report))
        warn(report.unmatched, f"{report.catalog}: unmatched: ")
        warn(report.warnings, f"{report.catalog}: ")
        for error in report.errors:
            asset = "" if error.asset == report.catalog else f"{error.asset}: "
            complain(f"error: {report.catalog}: {asset}{error.message}")
    ok = all(report.ok for report in reports)
    if arguments.json:
        say_json({"ok": ok, "targets": [report.document() for report in reports]})
    return Exit.DONE if ok else Exit.PARTIAL


def _summary(report: PushReport) -> str:
    verdict = "ok" if report.ok else "PARTIAL" if report.delivered else "FAILED"
    facts = [f"delivered {plural(report.delivered, 'result')}"]
    if report.waiting:
        facts.append(f"{report.waiting:,} kept for the next push")
    if report.withheld:
        facts.append(f"{report.withheld:,} withheld")
    if report.unmatched:
        facts.append(f"no match for {plural(len(report.unmatched), 'asset')}")
    return f"{verdict}: {report.catalog} ({report.provider}): {', '.join(facts)}"
