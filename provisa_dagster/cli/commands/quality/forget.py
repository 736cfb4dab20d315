"""forget checks that no longer run, so that the next publish retires them"""

from argparse import ArgumentParser, Namespace

from provisa_dagster.cli.arguments import add_model, org_of
from provisa_dagster.cli.output import Exit, plural, say
from provisa_dagster.orgs.effective import load_org
from provisa_dagster.problems import BadInput, Problem, nearest
from provisa_dagster.store.audit import Act, operator, record
from provisa_dagster.store.quality.results import forget_checks, latest_results
from provisa_dagster.store.store import Store


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("checks", metavar="CHECK_ID", nargs="+", help="as it was reported")


def run(arguments: Namespace) -> Exit:
    org = load_org(org_of(arguments)).org
    with Store.open() as store:
        known = {each.check_id for each in latest_results(store, org).values()}
        if unknown := [each for each in arguments.checks if each not in known]:
            raise BadInput(
                Problem(f"the org '{org}' has no check '{each}'.{nearest(each, known)}")
                for each in unknown
            )
        forgotten = sorted(forget_checks(store, org, arguments.checks))
        for each in forgotten:
            record(store, Act(org, operator(), "quality.forget", each))
    say(f"Forgot {plural(len(forgotten), 'check')}. The next publish retires what catalogs hold.")
    return Exit.DONE
