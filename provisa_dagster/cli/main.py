"""The `provisa-dagster` command. It imports only the command that is run."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from provisa_dagster.cli.output import Exit, complain, plural
from provisa_dagster.model.collector import collect_rarely
from provisa_dagster.problems import BadInput, OutOfReach
from provisa_dagster.sources.location import shown

_COMMANDS = {
    "init": "write a starter provisa.yaml that publishes to a folder",
    "validate": "report every problem in a model and its settings",
    "snapshot": "print what a role would publish, as JSON",
    "explain": "say whether a table or column is published to a catalog, and why",
    "resolve": "say which table a name stands for, in any query language",
    "plan": "show what a publish would add, change and retire",
    "check": "test the connection to each catalog",
    "publish": "make each catalog equal to the model, once",
    "retire": "retire all that was published to a catalog",
    "pull": "read a table's descriptions, owners, tags and terms back from a catalog",
    "quality": "report the results of quality checks, and push them to catalogs",
    "harvest": "extract a database's tables, promote them into the model, and check them",
    "model": "convert a model to another format, or import it into a database",
    "schema": "print the JSON Schema of the model and settings, for editors",
    "serve": "keep every org's catalogs current, with Dagster's daemon and UI",
    "api": "serve the admin API and page alone, where Dagster is deployed separately",
    "metadata": "`metadata export`: publish now, through a running server",
    "tokens": "create, list and revoke the admin API's tokens",
    "keys": "make or rotate the key that encrypts saved credentials",
    "notify": "tell a running server that an org's model has changed",
    "migrate": "bring the store's and Dagster's tables up to date",
}
_MOST_PROBLEMS_SHOWN = 200


def main(argv: Sequence[str] | None = None) -> int:
    collect_rarely()
    arguments = _parse(sys.argv[1:] if argv is None else argv)
    try:
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except BadInput as error:
        _report(error)
        return Exit.BAD_INPUT
    except OutOfReach as error:
        complain(f"error: {error}")
        return Exit.PARTIAL
    except KeyboardInterrupt:
        complain("interrupted")
        return 128 + signal.SIGINT
    except BrokenPipeError:  # as when piped into `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.PARTIAL
    return status


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """It quotes the arguments that it cannot place, and a URL may hold a password."""
        super().error(" ".join(map(shown, message.split(" "))))


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="provisa-dagster",
        description="Keeps data catalogs equal to one governed data model.",
        epilog="Exit status: 0 all done; 1 a partial publish, or a catalog out of reach; "
        "2 bad input or usage, and nothing was sent.",
    )
    parser.add_argument("--version", action="version", version=_version(argv))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        if name in argv[:1]:
            module = import_module(f"provisa_dagster.cli.commands.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(argv or ["--help"])


def _version(argv: Sequence[str]) -> str:
    if "--version" not in argv:
        return ""
    from importlib.metadata import version

    return f"provisa-dagster {version('provisa-dagster')}"


def _report(error: BadInput) -> None:
    for problem in error.problems[:_MOST_PROBLEMS_SHOWN]:
        complain(f"error: {problem}")
    if (count := len(error.problems)) > 1:
        shown = f", of which {_MOST_PROBLEMS_SHOWN} are shown" * (count > _MOST_PROBLEMS_SHOWN)
        complain(f"{plural(count, 'problem')}{shown}.")
