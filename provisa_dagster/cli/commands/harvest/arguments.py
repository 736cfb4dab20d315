"""What several of the harvest commands take."""

from argparse import ArgumentParser


def add_connection(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--connection", metavar="ID", help="one of the org's `connections`; by default its only one"
    )


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_dry_run(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and stop")
