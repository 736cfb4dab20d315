from argparse import ArgumentParser, Namespace

from provisa_dagster.cli.arguments import add_model, org_of
from provisa_dagster.cli.output import Exit, complain, plural, say, warn
from provisa_dagster.cli.progress import progress_bars
from provisa_dagster.model.flat_sources import schema_hints
from provisa_dagster.orgs.effective import load_org
from provisa_dagster.publish.live_shares import left_live_by_the_store
from provisa_dagster.publish.review import review


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)


def run(arguments: Namespace) -> Exit:
    with progress_bars("Reading the model"):
        effective = load_org(org_of(arguments))
        warnings = [*review(effective), *left_live_by_the_store(effective)]
    warn(warnings)
    for hint in schema_hints(effective.model):
        complain(f"hint: {hint.asset}: {hint.message}")
    counts = (
        plural(len(effective.model.tables), "table"),
        plural(len(effective.settings.targets), "target"),
        plural(len(warnings), "warning"),
    )
    say(f"ok: org {effective.org}, {', '.join(counts)}")
    return Exit.DONE
