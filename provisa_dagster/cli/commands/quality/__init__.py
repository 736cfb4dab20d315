from argparse import ArgumentParser, Namespace

from provisa_dagster.cli.commands.quality import forget, push, report
from provisa_dagster.cli.output import Exit
from provisa_dagster.cli.subcommands import add_subcommands, run_subcommand


def add_arguments(parser: ArgumentParser) -> None:
    add_subcommands(parser, report, push, forget)


def run(arguments: Namespace) -> Exit:
    return run_subcommand(arguments)
