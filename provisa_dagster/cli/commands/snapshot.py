from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime

from provisa_dagster.cli.arguments import add_model, org_of
from provisa_dagster.cli.output import Exit, complain, write
from provisa_dagster.cli.progress import progress_bars
from provisa_dagster.orgs.model import load_model
from provisa_dagster.orgs.public_url import with_public_url
from provisa_dagster.problems import BadInput
from provisa_dagster.snapshot.build import build_snapshot
from provisa_dagster.snapshot.document import snapshot_json


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--role", required=True, help="the role whose view is printed")
    parser.add_argument(
        "--domain",
        action="append",
        dest="domains",
        metavar="DOMAIN",
        help="only this domain and those below it (may be repeated)",
    )


def run(arguments: Namespace) -> Exit:
    org = org_of(arguments)
    with progress_bars("Reading the model"):
        model = load_model(org)
        try:
            model = with_public_url(org, model)
        except BadInput as error:
            complain(f"warning: products' links ignore `public_url`: {error}")
        today = datetime.now(UTC).date()
        scoped = build_snapshot(model, arguments.role, arguments.domains or ("*",), today=today)
    write(snapshot_json(scoped.snapshot, scoped.warnings))
    if nothing := scoped.why_empty():
        complain(f"warning: {nothing}")
    return Exit.DONE
