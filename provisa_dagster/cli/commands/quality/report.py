"""store the results of quality checks, for a push to deliver"""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from provisa_dagster.cli.arguments import add_model, org_of
from provisa_dagster.cli.output import Exit, complain, plural, say, say_json, warn
from provisa_dagster.orgs.effective import load_org
from provisa_dagster.problems import BadInput
from provisa_dagster.quality.intake import store_results
from provisa_dagster.quality.results_file import parse_results
from provisa_dagster.sources.file.shards import read_bounded
from provisa_dagster.store.store import Store


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "file", metavar="FILE", help="JSON or YAML with a list under `results`; - is stdin"
    )
    parser.add_argument("--json", action="store_true", help="print the counts as JSON")


def run(arguments: Namespace) -> Exit:
    reported = parse_results(*_content(arguments.file))
    effective = load_org(org_of(arguments))
    with Store.open() as store:
        intake = store_results(store, effective, reported)
    if arguments.json:
        say_json(asdict(intake))
    else:
        repeated = f"; {intake.repeated:,} had been reported before" * bool(intake.repeated)
        say(f"Stored {plural(intake.stored, 'result')}{repeated}.")
    warn(intake.unmatched, "unmatched: ")
    if not any(target.pushes_quality for target in effective.settings.targets.values()):
        complain("warning: no target sets `push_quality: true`, so no catalog gets them yet")
    return Exit.DONE


def _content(name: str) -> tuple[str, bytes]:
    try:
        if name == "-":
            return "stdin", sys.stdin.buffer.read()
        return name, read_bounded(Path(name))
    except OSError as error:
        raise BadInput(f"cannot read {name}: {error.strerror}. Check the path") from None
