from argparse import ArgumentParser, Namespace

from provisa_dagster.cli.arguments import add_catalogs, add_model, org_of
from provisa_dagster.cli.output import Exit, complain, say, warn
from provisa_dagster.cli.progress import progress_bars
from provisa_dagster.orgs.effective import load_org
from provisa_dagster.problems import BadInput
from provisa_dagster.publish.run import check


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_catalogs(parser)


def run(arguments: Namespace) -> Exit:
    with progress_bars("Testing connections"):
        effective = load_org(org_of(arguments))
        answers = check(effective, arguments.catalogs)
    warn(effective.hidden)
    if not answers:
        raise BadInput("there is no catalog to check; add one under `catalogs`")
    for name, health in answers.items():
        target = effective.settings.catalogs[name]
        line = f"{name} ({target.catalog.provider}) at {target.provider.address}"
        line += f": {health.message}" if health.message else ""
        say(f"{'ok' if health.ok else 'FAILED'}: {line}")
        for warning in health.warnings:
            complain(f"warning: {name}: {warning}")
    return Exit.DONE if all(health.ok for health in answers.values()) else Exit.PARTIAL
