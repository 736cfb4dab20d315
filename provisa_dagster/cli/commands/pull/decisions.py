"""Listing, undoing, locking and unlocking. None of them reaches a catalog."""

from argparse import Namespace

from provisa_dagster.cli.commands.pull.table import ALL, NEXT_PUBLISH
from provisa_dagster.cli.commands.pull.text import accepted_text
from provisa_dagster.cli.output import Exit, plural, say, say_json, write
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.publish.snapshots import Snapshots
from provisa_dagster.readback import decide
from provisa_dagster.readback.accepted import accepted_lines, accepted_yaml, decisions_about
from provisa_dagster.store.audit import Act
from provisa_dagster.store.store import Store


def accepted(arguments: Namespace, loader: OrgLoader, store: Store, _by: Act) -> Exit:
    model = loader.model()
    decisions = decisions_about(model, store, arguments.table, arguments.catalog)
    lines = accepted_lines(model, decisions.accepted)
    if arguments.json:
        locks = [{"catalog": each.catalog, "table": each.table} for each in decisions.locks]
        say_json({"accepted": lines, "locks": locks})
    else:
        say("\n".join(accepted_text(lines, decisions.locks)))
    return Exit.DONE


def yaml(arguments: Namespace, loader: OrgLoader, store: Store, _by: Act) -> Exit:
    model = loader.model()
    decisions = decisions_about(model, store, arguments.table, arguments.catalog)
    write(accepted_yaml(model, decisions.accepted).encode())
    return Exit.DONE


def undo(arguments: Namespace, loader: OrgLoader, store: Store, by: Act) -> Exit:
    ids = set(arguments.undo) - {ALL}
    if ALL in arguments.undo:
        decisions = decisions_about(loader.model(), store, arguments.table, arguments.catalog)
        ids |= {value.id for value in decisions.values}
    if not ids:
        say("There is nothing to undo.")
        return Exit.DONE
    say(f"Undid {plural(len(decide.undo(store, by, ids)), 'value')}. {NEXT_PUBLISH}")
    return Exit.DONE


def lock(arguments: Namespace, loader: OrgLoader, store: Store, by: Act) -> Exit:
    table = decide.lock(loader.load(), Snapshots(), store, by, arguments.catalog, arguments.table)
    say(f"Locked {table} to {arguments.catalog}: its descriptions there are not overwritten.")
    return Exit.DONE


def unlock(arguments: Namespace, loader: OrgLoader, store: Store, by: Act) -> Exit:
    table = decide.unlock(loader.model(), store, by, arguments.catalog, arguments.table)
    say(f"Unlocked {table}: the next publish overwrites its descriptions in {arguments.catalog}.")
    return Exit.DONE
