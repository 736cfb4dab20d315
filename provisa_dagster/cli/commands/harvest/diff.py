"""Show what was added, removed, renamed and retyped between two snapshots of a connection."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from provisa_dagster.cli.arguments import add_model, org_of
from provisa_dagster.cli.commands.harvest.arguments import add_connection, add_json
from provisa_dagster.cli.commands.harvest.text import say_changes, sizes
from provisa_dagster.cli.output import Exit, say, say_json

if TYPE_CHECKING:
    from provisa_dagster.store.harvest.snapshots import Head

_MOST_LISTED = 1000


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_connection(parser)
    parser.add_argument(
        "--from", dest="old", type=int, metavar="N", help="by default, the snapshot before --to"
    )
    parser.add_argument("--to", dest="new", type=int, metavar="N", help="by default, the latest")
    parser.add_argument("--list", action="store_true", help="list the snapshots instead")
    add_json(parser)


def run(arguments: Namespace) -> Exit:
    from provisa_dagster.harvest.extracting import compared, connection_named
    from provisa_dagster.orgs.effective import load_org
    from provisa_dagster.store.harvest.snapshots import Snapshots
    from provisa_dagster.store.store import Store

    effective = load_org(org_of(arguments))
    connection = connection_named(effective, arguments.connection)
    with Store.open() as store:
        snapshots = Snapshots(store, effective.org, connection.id)
        if arguments.list:
            _list(snapshots.heads(_MOST_LISTED), arguments.json)
            return Exit.DONE
        drift = compared(snapshots, arguments.old, arguments.new)
    if arguments.json:
        say_json(drift)
    else:
        say(f"From {_named(drift.old) if drift.old else 'nothing'} to {_named(drift.new)}:")
        say_changes(drift.changes)
    return Exit.DONE


def _list(heads: list["Head"], as_json: bool) -> None:
    if as_json:
        say_json({"snapshots": heads})
    else:
        say("\n".join(f"{_named(head)}: {sizes(head.counts)}" for head in heads) or "No snapshots.")


def _named(head: "Head") -> str:
    about = ", ".join(filter(None, (head.name, f"{head.taken_at:%Y-%m-%dT%H:%MZ}")))
    return f"snapshot {head.number} ({about})"
