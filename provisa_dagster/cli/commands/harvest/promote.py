"""Write harvested tables into the model as drafts, which no role is served."""

import shlex
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from provisa_dagster.cli.arguments import add_model, org_of
from provisa_dagster.cli.commands.harvest.arguments import add_connection, add_dry_run, add_json
from provisa_dagster.cli.commands.harvest.text import say_names, say_written
from provisa_dagster.cli.output import Exit, say, say_json, warn
from provisa_dagster.cli.progress import progress_bars
from provisa_dagster.harvest.findings import extract, notices_of
from provisa_dagster.problems import BadInput

if TYPE_CHECKING:
    from provisa_dagster.harvest.promotion.promoting import Harvest, Promotion
    from provisa_dagster.orgs.effective import OrgLoader


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_connection(parser)
    parser.add_argument("--snapshot", type=int, metavar="N", help="by default, its latest")
    parser.add_argument(
        "--from", dest="url", metavar="URL", help="extract from this now, in place of a connection"
    )
    parser.add_argument(
        "--source", metavar="ID", help="with --from, the model's source; by default, the URL's end"
    )
    parser.add_argument(
        "--table",
        action="append",
        dest="tables",
        metavar="PATTERN",
        help="only these, as in orders or 'sales.*' (may be repeated)",
    )
    parser.add_argument(
        "--prune", action="store_true", help="also remove what is no longer in the source"
    )
    add_dry_run(parser)
    add_json(parser)


def run(arguments: Namespace) -> Exit:
    from provisa_dagster.harvest.promotion.steps import promote_into
    from provisa_dagster.orgs.effective import OrgLoader
    from provisa_dagster.sources.location import shown
    from provisa_dagster.store.audit import operator

    loader = OrgLoader(org_of(arguments))
    with progress_bars("Promoting"):
        harvest = _from_url(loader, arguments) if arguments.url else _saved(loader, arguments)
        edited = promote_into(
            loader,
            harvest,
            arguments.tables,
            operator(),
            prune=arguments.prune,
            dry_run=arguments.dry_run,
        )
    done = edited.outcome
    warn([*notices_of(harvest.extraction, harvest.source), *done.warnings])
    if arguments.json:
        say_json(edited)
        return Exit.DONE
    _say(done, arguments.prune)
    say_written(edited.written, arguments.dry_run)
    if (done.tables or done.columns) and not arguments.dry_run:
        model = shlex.quote(shown(arguments.model))
        place = " --domain DOMAIN --product PRODUCT" * bool(done.tables)
        say("What is new is published only once it is approved:")
        say(f"  provisa-dagster harvest approve {model} --all{place} --role ROLE")
    return Exit.DONE


def _from_url(loader: "OrgLoader", arguments: Namespace) -> "Harvest":
    from provisa_dagster.connectors.urls import connector_for
    from provisa_dagster.harvest.naming import source_for_url
    from provisa_dagster.harvest.promotion.promoting import Harvest

    if arguments.connection or arguments.snapshot is not None:
        raise BadInput(
            "--from takes the place of --connection and --snapshot; give one or the other"
        )
    connector = connector_for(arguments.url)
    loader.model()  # a fault in it should not wait for a long extraction
    found = extract(connector)
    return Harvest(found, arguments.source or source_for_url(arguments.url), connector.source_type)


def _saved(loader: "OrgLoader", arguments: Namespace) -> "Harvest":
    from provisa_dagster.harvest.extracting import connection_named, saved_snapshot
    from provisa_dagster.harvest.promotion.promoting import Harvest
    from provisa_dagster.store.harvest.snapshots import Snapshots
    from provisa_dagster.store.store import Store

    if arguments.source:
        raise BadInput("--source goes with --from; a connection has its own `source` setting")
    effective = loader.load()
    if not effective.settings.connections:
        raise BadInput("say what to promote: --from URL, or an entry under `connections`")
    connection = connection_named(effective, arguments.connection)
    with Store.open() as store:
        saved = saved_snapshot(Snapshots(store, effective.org, connection.id), arguments.snapshot)
    return Harvest.of(connection, saved.extraction)


def _say(done: "Promotion", prune: bool) -> None:
    say_names("+", done.tables, "draft")
    say_names("+", done.columns, "new column")
    say_names("+", done.relationships, "relationship")
    say_names("~", done.updated, "updated from the source")
    fate = "removed" if prune else "kept; --prune removes it"
    say_names("-" if prune else "?", done.gone, f"no longer in the source, {fate}")
