from argparse import ArgumentParser, Namespace

from provisa_dagster.cli.arguments import add_catalogs, add_model, org_of
from provisa_dagster.cli.output import Exit, warn
from provisa_dagster.cli.progress import progress_bars
from provisa_dagster.cli.report_text import present
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.publish.live_shares import left_live_by_the_store
from provisa_dagster.publish.options import Options
from provisa_dagster.publish.run import publishable


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_catalogs(parser)
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    parser.add_argument(
        "--allow-mass-retire",
        action="store_true",
        help="retire the tables that left this revision of the model, however many they are",
    )
    parser.add_argument(
        "--allow-widening",
        action="store_true",
        help="share the columns and tables whose mask or row rule is gone in this revision",
    )


def run(arguments: Namespace) -> Exit:
    with progress_bars("Reading the model") as progress:
        loader = OrgLoader(org_of(arguments))
        effective = loader.load()
        warn([*effective.hidden, *left_live_by_the_store(effective)])
        targets = publishable(effective, arguments.catalogs)

        from provisa_dagster.runs.once import publish_once  # bad input need not wait for Dagster

        options = Options(
            allow_mass_retire=arguments.allow_mass_retire,
            allow_widening=arguments.allow_widening,
            revision=effective.revision,
        )
        report = publish_once(loader, [target.id for target in targets], options, progress)
    addresses = {target.id: target.provider.address for target in targets}
    return present(report, addresses, as_json=arguments.json)
