import os
import sys
from argparse import ArgumentParser, Namespace

from provisa_dagster.cli.arguments import add_catalogs, add_model, org_of
from provisa_dagster.cli.output import Exit, complain, say, say_json, warn, write
from provisa_dagster.cli.plan_text import plan_markdown, plan_sql, plan_text
from provisa_dagster.cli.progress import progress_bars
from provisa_dagster.orgs.earlier import load_earlier
from provisa_dagster.orgs.effective import load_org
from provisa_dagster.publish.preview import Preview, preview, preview_against
from provisa_dagster.store.location import store_exists


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_catalogs(parser)
    parser.add_argument(
        "--against",
        metavar="OLD",
        help="compare with this model or git ref, not with the last publish",
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="every item with its body, as JSON")
    form.add_argument("--markdown", action="store_true", help="for a pull request comment")
    form.add_argument("--sql", action="store_true", help="only what a warehouse would be sent")
    parser.add_argument("--all", action="store_true", help="shorten no list")
    parser.add_argument(
        "--fail-on-widening",
        action="store_true",
        help="exit 1 if a table or column is newly shown, or a mask, grant or row rule is relaxed",
    )


def run(arguments: Namespace) -> Exit:
    with progress_bars("Planning"):
        plan = _plan(arguments)
    if arguments.json:
        say_json(plan.document())
    elif arguments.sql:
        warn(each for target in plan.targets for each in target.waiting)
        warn(plan.warnings)
        say(plan_sql(plan))
    elif arguments.markdown:
        write(plan_markdown(plan, everything=arguments.all).encode())
    else:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        write(plan_text(plan, everything=arguments.all, colour=colour).encode())
    if arguments.fail_on_widening and plan.widens:
        complain("error: the plan widens what a catalog shows (--fail-on-widening)")
        return Exit.PARTIAL
    return Exit.DONE


def _plan(arguments: Namespace) -> Preview:
    org = org_of(arguments)
    effective = load_org(org)
    if arguments.against is not None:
        return preview_against(effective, load_earlier(org, arguments.against), arguments.catalogs)
    if not store_exists():
        return preview(effective, None, arguments.catalogs)
    from provisa_dagster.store.store import Store

    with Store.open() as store:
        return preview(effective, store, arguments.catalogs)
