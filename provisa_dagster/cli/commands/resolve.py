from argparse import ArgumentParser, Namespace

from provisa_dagster.cli.arguments import add_model, org_of
from provisa_dagster.cli.output import Exit, say, say_json
from provisa_dagster.names import uris
from provisa_dagster.names.identity import resolve, semantic_name
from provisa_dagster.names.languages import LANGUAGES, to_query_name
from provisa_dagster.names.source_types import source_type
from provisa_dagster.orgs.model import load_model


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "name", metavar="NAME", help="a physical name, domain.table, or a name from a query"
    )
    parser.add_argument(
        "--lang", type=str.lower, choices=LANGUAGES, help="the language of the query"
    )
    parser.add_argument("--json", action="store_true", help="print the names as JSON")


def run(arguments: Namespace) -> Exit:
    model = load_model(org_of(arguments))
    table = resolve(model.table_index, arguments.name, arguments.lang)
    kind = model.sources[table.source].type
    names: dict[str, str | None] = {
        "physical": table.name,
        "semantic": semantic_name(table),
        **{str(language): to_query_name(table, language) for language in LANGUAGES},
        "uri": uris.table(model.org, table.domain, table.business_name),
        "source_type": kind,
        "platform": source_type(kind).platform,
        "dialect": source_type(kind).dialect,
    }
    if arguments.json:
        say_json(names)
    else:
        say("\n".join(f"{key:<12} {value}" for key, value in names.items() if value))
    return Exit.DONE
