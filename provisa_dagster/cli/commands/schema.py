from argparse import ArgumentParser, Namespace

from provisa_dagster.cli.output import Exit, write
from provisa_dagster.orgs.json_schema import SCHEMA_FILE, json_schema
from provisa_dagster.sources.writing import to_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        f"Save it as {SCHEMA_FILE}, and start each YAML file with the line: "
        f"# yaml-language-server: $schema={SCHEMA_FILE}"
    )


def run(arguments: Namespace) -> Exit:
    write(to_json(json_schema()))
    return Exit.DONE
