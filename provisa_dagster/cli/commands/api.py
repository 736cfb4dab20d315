from argparse import ArgumentParser, Namespace

from provisa_dagster.cli.arguments import add_listening
from provisa_dagster.cli.output import Exit, say


def add_arguments(parser: ArgumentParser) -> None:
    add_listening(parser)
    parser.add_argument("--quiet", action="store_true", help="do not print the address")


def run(arguments: Namespace) -> Exit:
    from provisa_dagster.api.server import listen
    from provisa_dagster.api.service import Options

    def announce() -> None:
        if not arguments.quiet:
            say(f"The admin page is at http://{arguments.host}:{arguments.port}. Ctrl-C stops.")

    dagster_url = arguments.dagster_url and arguments.dagster_url.rstrip("/")
    options = Options(dagster_url, arguments.settings_read_only)
    listen(arguments.host, arguments.port, options, announce)
    return Exit.DONE
