"""Pulling classifications now, and listing the columns that they call sensitive."""

from argparse import Namespace

from provisa_dagster.cli.commands.pull.text import sensitive_text
from provisa_dagster.cli.output import Exit, complain, plural, say, say_json
from provisa_dagster.cli.progress import progress_bars
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.problems import BadInput
from provisa_dagster.publish.snapshots import Snapshots
from provisa_dagster.readback.classify import refresh
from provisa_dagster.readback.sensitive import sensitive_in
from provisa_dagster.store.audit import Act
from provisa_dagster.store.store import Store

_MOST_ERRORS_SHOWN = 20


def classify(arguments: Namespace, loader: OrgLoader, store: Store, _by: Act) -> Exit:
    effective = loader.load()
    with progress_bars("Reading classifications"):
        named = [arguments.catalog] if arguments.catalog else []
        results = refresh(effective, Snapshots(), store, named)
    if not results:
        raise BadInput("no target gives classifications; DataHub and OpenMetadata do")
    columns = sensitive_in(effective.model, store)
    for each in results:
        for error in each.errors[:_MOST_ERRORS_SHOWN]:
            complain(f"error: {each.catalog}: {error.asset}: {error.message}")
        if each.errors[_MOST_ERRORS_SHOWN:]:
            complain(f"error: {each.catalog}: and {len(each.errors) - _MOST_ERRORS_SHOWN:,} more")
    if arguments.json:
        say_json({"catalogs": results, "columns": columns})
    else:
        for each in results:
            say(
                f"{'ok' if each.ok else 'PARTIAL'}: {each.catalog}: {plural(each.read, 'table')} "
                f"read, {each.unmatched:,} unmatched, {plural(each.sensitive, 'sensitive column')}"
            )
        for line in sensitive_text(columns):
            say(line)
    return Exit.DONE if all(each.ok for each in results) else Exit.PARTIAL
