"""List a database's tables by its URL, or save a snapshot of one of an org's connections."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from provisa_dagster.cli.arguments import add_settings_and_org, org_of
from provisa_dagster.cli.commands.harvest.arguments import add_connection, add_json
from provisa_dagster.cli.commands.harvest.text import say_changes, sizes
from provisa_dagster.cli.output import Exit, complain, plural, say, say_json, warn
from provisa_dagster.cli.progress import progress_bars
from provisa_dagster.harvest.findings import as_document, counts_of, extract, notices_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model",
        metavar="URL|MODEL",
        help="a postgresql:// or sqlserver:// URL or a folder of Delta tables or dbt artifacts, "
        "of which nothing is saved; or, with --connection, a model",
    )
    add_connection(parser)
    parser.add_argument("--name", help="what to call the snapshot")
    add_settings_and_org(parser)
    add_json(parser)


def run(arguments: Namespace) -> Exit:
    (_save if _names_a_model(arguments) else _look)(arguments)
    return Exit.DONE


def _names_a_model(arguments: Namespace) -> bool:
    if arguments.connection or arguments.settings or arguments.org or arguments.name:
        return True
    path = Path(arguments.model)
    return "://" not in arguments.model and (path.is_file() or any(path.glob("*.yaml")))


def _look(arguments: Namespace) -> None:
    from provisa_dagster.connectors.urls import connector_for

    connector = connector_for(arguments.model)
    with progress_bars("Extracting"):
        found = extract(connector)
    warn(notices_of(found, connector.title))
    if arguments.json:
        say_json(as_document(found))
        return
    lines = (
        f"{table.relation}: {table.kind.replace('_', ' ')}, {plural(len(table.columns), 'column')}"
        for table in found.tables
    )
    say("\n".join(lines))
    say(f"{sizes(counts_of(found))}.")


def _save(arguments: Namespace) -> None:
    from provisa_dagster.harvest.checks.job import Job
    from provisa_dagster.orgs.effective import OrgLoader
    from provisa_dagster.store.store import Store

    loader = OrgLoader(org_of(arguments))
    loader.load()  # a model that is not there should leave no store behind
    with Store.open() as store:
        job = Job(store, loader, arguments.connection)
        with job.turn(complain), progress_bars("Extracting"):
            taken = job.extract(name=arguments.name)
    warn(notices_of(taken.extraction, job.connection))
    if arguments.json:
        saved: dict[str, Any] = {"snapshot": taken.head, "changes": taken.changes}
        say_json(as_document(taken.extraction) | saved)
        return
    say(f"Saved snapshot {taken.head.number} of {job.connection}: {sizes(taken.head.counts)}.")
    if taken.head.number > 1:
        say_changes(taken.changes)
