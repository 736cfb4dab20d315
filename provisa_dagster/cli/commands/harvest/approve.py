"""Give drafts a domain and a product, and grant their columns and any new ones to some roles."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from provisa_dagster.cli.arguments import add_model, org_of
from provisa_dagster.cli.commands.harvest.arguments import add_dry_run, add_json
from provisa_dagster.cli.commands.harvest.text import say_names, say_written
from provisa_dagster.cli.output import Exit, plural, say, say_json, warn

if TYPE_CHECKING:
    from provisa_dagster.harvest.promotion.approving import Awaited


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument(
        "--table",
        action="append",
        dest="tables",
        metavar="PATTERN",
        help="as in orders or 'sales.*' (may be repeated)",
    )
    which.add_argument("--all", action="store_true", help="all that awaits approval")
    which.add_argument("--list", action="store_true", help="only list what awaits approval")
    parser.add_argument("--domain", metavar="ID", help="for drafts; a new one is declared")
    parser.add_argument("--product", metavar="ID", help="for drafts; a new one is declared")
    parser.add_argument(
        "--role",
        action="append",
        dest="roles",
        default=[],
        metavar="ID",
        help="who may read the columns, or '*' (may be repeated)",
    )
    parser.add_argument(
        "--withhold",
        action="append",
        default=[],
        metavar="COLUMN",
        help="grant this to nobody, as in ssn or people.ssn (may be repeated)",
    )
    add_dry_run(parser)
    add_json(parser)


def run(arguments: Namespace) -> Exit:
    from provisa_dagster.harvest.promotion.approving import Decision
    from provisa_dagster.harvest.promotion.steps import approve_in, awaiting_approval
    from provisa_dagster.orgs.effective import OrgLoader
    from provisa_dagster.store.audit import operator

    loader = OrgLoader(org_of(arguments))
    if arguments.list:
        _list(awaiting_approval(loader), arguments.json)
        return Exit.DONE
    decision = Decision(
        arguments.tables, arguments.roles, arguments.domain, arguments.product, arguments.withhold
    )
    edited = approve_in(loader, decision, operator(), dry_run=arguments.dry_run)
    done = edited.outcome
    warn(done.warnings)
    if arguments.json:
        say_json(edited)
        return Exit.DONE
    say_names("+", done.declared, "declared")
    say_names("+", done.tables, "approved")
    approved = set(done.tables)
    added = [name for name in done.columns if name.rpartition(".")[0] not in approved]
    say_names("+", added, "approved")
    say_names("!", done.withheld, "granted to nobody")
    granted = f"{plural(len(done.columns), 'column')} granted to {', '.join(decision.roles)}."
    say(granted if edited.written else "Nothing awaits approval.")
    say_written(edited.written, arguments.dry_run)
    return Exit.DONE


def _list(tables: list["Awaited"], as_json: bool) -> None:
    if as_json:
        say_json({"tables": tables})
        return
    for table in tables:
        names = ", ".join(str(column["name"]) for column in table.columns)
        say(f"{table.name} ({'draft' if table.draft else 'new columns'}): {names}")
    if not tables:
        say("Nothing awaits approval.")
