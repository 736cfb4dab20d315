from argparse import ArgumentParser, Namespace

from provisa_dagster.cli.commands.harvest import approve, check, diff, extract, promote
from provisa_dagster.cli.output import Exit
from provisa_dagster.cli.subcommands import add_subcommands, run_subcommand
from provisa_dagster.problems import OutOfReach
from provisa_dagster.transport.failures import CatalogError


def add_arguments(parser: ArgumentParser) -> None:
    add_subcommands(parser, extract, diff, promote, approve, check)


def run(arguments: Namespace) -> Exit:
    try:
        return run_subcommand(arguments)
    except CatalogError as error:
        raise OutOfReach(str(error)) from None
