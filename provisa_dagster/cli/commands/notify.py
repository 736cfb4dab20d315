from argparse import ArgumentParser, Namespace
from contextlib import suppress

from provisa_dagster.cli.arguments import add_catalogs
from provisa_dagster.cli.output import Exit, complain, say
from provisa_dagster.orgs.outline import stored_outlines
from provisa_dagster.orgs.served import served_orgs
from provisa_dagster.problems import BadInput, nearest
from provisa_dagster.publish.changes import Change, add_change, daemon_alive
from provisa_dagster.store.location import DATABASE_VARIABLE, HOME_VARIABLE, home, store_exists
from provisa_dagster.store.store import Store


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("org", metavar="ORG", help="the org's id")
    add_catalogs(parser)


def run(arguments: Namespace) -> Exit:
    if not store_exists():
        raise BadInput(
            f"there is no store in {home()}; run this where `serve` runs, "
            f"or set {HOME_VARIABLE} or {DATABASE_VARIABLE} as it has them"
        )
    change = Change(arguments.org, "notify", tuple(arguments.catalogs or ()))
    with Store.open() as store:
        _require_known(store, change)
        add_change(store, change)
        say(f"Recorded a change to {change.org}.")
        if not daemon_alive(store):
            complain("warning: no daemon is running; the change waits for `provisa-dagster serve`")
    return Exit.DONE


def _require_known(store: Store, change: Change) -> None:
    outlines = stored_outlines(store)
    known = set(outlines)
    with suppress(BadInput):
        known |= served_orgs(store).keys()
    if change.org not in known:
        raise BadInput(f"no org '{change.org}' is served.{nearest(change.org, known)}")
    if outline := outlines.get(change.org):
        if reason := outline.problem or outline.refusal:
            complain(f"warning: as last seen, {change.org} cannot be published: {reason}")
        elif unknown := sorted(set(change.catalogs) - outline.providers.keys()):
            hint = nearest(unknown[0], outline.providers)
            raise BadInput(f"the org '{change.org}' has no target '{unknown[0]}'.{hint}")
