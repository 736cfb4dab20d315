"""A command with actions of its own. Each is a module, and its docstring is its help."""

from argparse import ArgumentParser, Namespace
from types import ModuleType

from provisa_dagster.cli.output import Exit


def add_subcommands(parser: ArgumentParser, *modules: ModuleType) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    for module in modules:
        name = module.__name__.rpartition(".")[2].removesuffix("_")
        action = actions.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(action)
        action.set_defaults(run_action=module.run)


def run_subcommand(arguments: Namespace) -> Exit:
    status: Exit = arguments.run_action(arguments)
    return status
