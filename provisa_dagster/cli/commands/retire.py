import sys
from argparse import ArgumentParser, Namespace

from provisa_dagster.cli.arguments import add_model, org_of
from provisa_dagster.cli.output import Exit, complain, plural, say, warn
from provisa_dagster.cli.progress import progress_bars
from provisa_dagster.orgs.effective import Effective, load_org
from provisa_dagster.orgs.target import Target
from provisa_dagster.problems import BadInput
from provisa_dagster.publish.run import require_connectable, retire
from provisa_dagster.store.audit import Act, operator, record
from provisa_dagster.store.store import Store


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--catalog", metavar="ID", required=True, help="the catalog to empty")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask first")


def run(arguments: Namespace) -> Exit:
    org = org_of(arguments)
    effective = load_org(org)
    (target,) = effective.select([arguments.catalog], untargeted=True)
    require_connectable([target])
    if not (arguments.yes or _confirmed(effective, target)):
        raise BadInput("nothing was retired: answer yes, or pass --yes")
    with Store.open() as store, progress_bars("Connecting") as progress:
        record(store, Act(effective.org, operator(), "retire", target.id))
        (report,) = retire(org, store, target.id, progress).targets
    verdict = "ok" if report.ok else "PARTIAL"
    say(f"{verdict}: retired {plural(report.retired, 'asset')} from {target.id}")
    warn(report.warnings)
    for error in report.errors:
        complain(f"error: {error.asset}: {error.message}")
    if target.id in effective.settings.targets and not effective.refusal:
        complain(f"warning: {target.id} is still a target, so the next publish fills it again")
    return Exit.DONE if report.ok else Exit.PARTIAL


def _confirmed(effective: Effective, target: Target) -> bool:
    complain(
        f"This retires all that the org {effective.org} has published to {target.id} "
        f"({target.provider.address}, namespace {target.destination.namespace})."
    )
    print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes", target.id.lower())
