from argparse import ArgumentParser, Namespace
from dataclasses import replace

from provisa_dagster.cli.arguments import add_listening, add_settings_and_org, port
from provisa_dagster.cli.output import Exit, complain, plural, say
from provisa_dagster.orgs.listing import ORGS_VARIABLE, orgs_file, read_orgs
from provisa_dagster.orgs.model import load_model
from provisa_dagster.orgs.org import Org
from provisa_dagster.problems import BadInput
from provisa_dagster.sources.location import shown


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "models",
        metavar="MODEL",
        nargs="*",
        help=f"one model per org (default: the orgs in the file that ${ORGS_VARIABLE} names)",
    )
    add_settings_and_org(parser)
    add_listening(parser)
    parser.add_argument("--ui-port", type=port, default=3000, help="of Dagster (default 3000)")


def run(arguments: Namespace) -> Exit:
    orgs = _orgs(arguments)
    count = len(orgs or read_orgs(orgs_file()))
    complain("Starting Dagster…")

    from provisa_dagster.runs.serve import Ports, serve  # bad input need not wait for Dagster

    ports = Ports(arguments.port, arguments.ui_port, arguments.host)
    api_flags = [f"--dagster-url={arguments.dagster_url or ports.ui_url}"]
    api_flags += ["--settings-read-only"] * arguments.settings_read_only

    def announce() -> None:
        say(f"Keeping the catalogs of {plural(count, 'org')} current. Ctrl-C stops.")
        say(f"  Admin    {ports.api_url}  (API: /docs, health: /healthz)")
        say(f"  Dagster  {ports.ui_url}")

    serve(orgs, ports, announce, lambda text: complain(f"warning: {text}"), api_flags)
    complain("Stopped.")
    return Exit.DONE


def _orgs(arguments: Namespace) -> list[Org]:
    if (arguments.org or arguments.settings) and len(arguments.models) != 1:
        raise BadInput(f"--org and --settings go with one MODEL; for more, use ${ORGS_VARIABLE}")
    if arguments.allow_env and len(arguments.models) != 1:
        raise BadInput(f"--allow-env goes with one MODEL; for more, use ${ORGS_VARIABLE}")
    orgs: dict[str, Org] = {}
    for model in arguments.models:
        org = Org(model, arguments.org, arguments.settings, allow_env=tuple(arguments.allow_env))
        name = org.id or load_model(org).org
        if name in orgs:
            raise BadInput(
                f"{shown(orgs[name].model)} and {shown(model)} are both the org '{name}'; give "
                f"each its own `default_org_id`, or list them in a file that ${ORGS_VARIABLE} names"
            )
        orgs[name] = replace(org, id=name)
    return list(orgs.values())
