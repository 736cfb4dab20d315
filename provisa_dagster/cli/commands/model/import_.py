"""load a model into a database, or update it there"""

from argparse import ArgumentParser, Namespace

from provisa_dagster.cli.arguments import add_model, org_of
from provisa_dagster.cli.output import Exit, say, warn
from provisa_dagster.cli.progress import progress_bars
from provisa_dagster.sources.location import shown


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "--to",
        metavar="URL",
        required=True,
        help="postgresql://user:password@host/database, or sqlite:///file.db",
    )


def run(arguments: Namespace) -> Exit:
    from provisa_dagster.orgs.importing import import_org  # `convert` need not wait for SQLAlchemy

    with progress_bars("Importing the model"):
        written, warnings = import_org(org_of(arguments), arguments.to)
    warn(warnings)
    say(
        f"ok: org {written.org} in {shown(arguments.to)}: {written.added:,} added, "
        f"{written.changed:,} changed, {written.removed:,} removed; revision {written.revision}"
    )
    return Exit.DONE
