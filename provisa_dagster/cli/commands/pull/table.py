"""Showing one table as its catalogs have it, and accepting from one of them."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from provisa_dagster.cli.commands.pull.text import comparison_text
from provisa_dagster.cli.output import Exit, complain, plural, say, say_json
from provisa_dagster.cli.progress import progress_bars
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.problems import BadInput
from provisa_dagster.publish.run import require_connectable
from provisa_dagster.publish.snapshots import Snapshots
from provisa_dagster.readback import decide
from provisa_dagster.readback.compare import Change
from provisa_dagster.readback.pull import Comparison, pull
from provisa_dagster.store.audit import Act
from provisa_dagster.store.store import Store

ALL = "all"
KINDS = {"descriptions": "description", "owners": "owner", "tags": "tag", "terms": "term"}
NEXT_PUBLISH = "It takes effect at the next publish, which a running server starts by itself."


def show(arguments: Namespace, loader: OrgLoader, store: Store, _by: Act) -> Exit:
    comparisons = _pull(arguments, loader, store)
    read = [each for each in comparisons if each.problem is None]
    if arguments.json:
        say_json({"catalogs": comparisons})
    elif read:
        say("\n\n".join("\n".join(comparison_text(each, each.changes)) for each in read))
        if any(change.refusal is None for each in read for change in each.changes):
            complain("\nTo take these, add --catalog and --accept with `all` or some of their ids.")
    return Exit.DONE if len(read) == len(comparisons) else Exit.PARTIAL


def accept(arguments: Namespace, loader: OrgLoader, store: Store, by: Act) -> Exit:
    (comparison,) = _pull(arguments, loader, store)
    if comparison.problem:
        return Exit.PARTIAL
    chosen = _chosen(comparison, arguments.accept, arguments.allow_disclosure)
    decide.require_acceptable(chosen, allow_disclosure=arguments.allow_disclosure)
    if not (chosen or arguments.lock):
        say("There is nothing to accept.")
        return Exit.DONE
    say("\n".join(comparison_text(comparison, chosen)) + "\n")
    left = [c for c in comparison.changes if c not in chosen and c.value.field == "description"]
    if left and not (comparison.locked or arguments.lock):
        count = plural(len(left), "description")
        complain(f"warning: the next publish overwrites {count} not accepted here, unless --lock")
    if chosen and not (arguments.yes or _confirmed(len(chosen))):
        raise BadInput("nothing was accepted: answer yes, or pass --yes")
    options = {"lock": arguments.lock, "allow_disclosure": arguments.allow_disclosure}
    decide.accept(store, by, loader.model(), comparison, chosen, **options)
    locked = f", and locked the table to {comparison.catalog}" * arguments.lock
    say(f"Accepted {plural(len(chosen), 'value')}{locked}. {NEXT_PUBLISH}")
    return Exit.DONE


def _pull(arguments: Namespace, loader: OrgLoader, store: Store) -> list[Comparison]:
    effective = loader.load()
    if arguments.catalog:
        require_connectable(effective.targets_or_refuse([arguments.catalog]))
    with progress_bars("Reading"):
        comparisons = pull(effective, Snapshots(), store, arguments.table, arguments.catalog)
    for each in comparisons:
        if each.problem:
            complain(f"error: {each.catalog}: {each.table}: {each.problem}")
    return comparisons


def _chosen(comparison: Comparison, words: Sequence[str], allow_disclosure: bool) -> list[Change]:
    """A change named by its id is chosen even if it will be refused; a group passes over it."""
    named = decide.changes_named(comparison, set(words) - {ALL, *KINDS})
    fields = {field for word, field in KINDS.items() if word in words or ALL in words}
    chosen = []
    for change in comparison.changes:
        obstacle = change.refusal
        if change.disclosures and not allow_disclosure:
            obstacle = f"{'; '.join(change.disclosures)}. Reword it, or pass --allow-disclosure"
        if change in named or (change.value.field in fields and not obstacle):
            chosen.append(change)
        elif change.value.field in fields:
            complain(f"warning: {change.value.asset}: {change.value.field} not taken: {obstacle}")
    return chosen


def _confirmed(count: int) -> bool:
    print(f"Accept {plural(count, 'value')}? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
