from argparse import ArgumentParser, Namespace

from provisa_dagster.cli.commands.model import convert, import_
from provisa_dagster.cli.output import Exit
from provisa_dagster.cli.subcommands import add_subcommands, run_subcommand


def add_arguments(parser: ArgumentParser) -> None:
    add_subcommands(parser, convert, import_)


def run(arguments: Namespace) -> Exit:
    return run_subcommand(arguments)
