from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime

from provisa_dagster.cli.arguments import add_model, org_of
from provisa_dagster.cli.output import Exit, say
from provisa_dagster.orgs.effective import load_org
from provisa_dagster.publish.snapshots import NO_ROLE
from provisa_dagster.snapshot.explain import explain


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("name", metavar="TABLE[.COLUMN]", help="by business or physical name")
    parser.add_argument(
        "--catalog", metavar="ID", help="the catalog to ask about (default: each target)"
    )


def run(arguments: Namespace) -> Exit:
    effective = load_org(org_of(arguments))
    today = datetime.now(UTC).date()
    for target in effective.targets_or_refuse([arguments.catalog] if arguments.catalog else None):
        if target.role is None:
            say(f"{arguments.name} is withheld from {target.id}.\n  {NO_ROLE}.")
            continue
        scope = (target.role, target.catalog.domains)
        answer = explain(
            effective.model, *scope, arguments.name, today=today, every_table=target.every_table
        )
        verdict = "published to" if answer.published else "withheld from"
        say(f"{answer.asset} is {verdict} {target.id} (role {target.role}).")
        for reason in answer.reasons:
            say(f"  {reason}")
        for signal in answer.signals:
            restricted = ", ".join(signal.restricted_roles) or "no role"
            exempt = ", ".join(signal.exempt_roles) or "no role"
            say(f"  Signal {signal.signal}: restricts {restricted}; exempts {exempt}.")
    if effective.refusal:
        say(f"For now, {effective.refusal}.")
    return Exit.DONE
