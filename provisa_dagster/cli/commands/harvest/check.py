"""Test and profile a connection's tables, and check that they are fresh."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, get_args

from provisa_dagster.cli.arguments import add_model, org_of
from provisa_dagster.cli.commands.harvest.arguments import add_connection, add_json
from provisa_dagster.cli.commands.harvest.text import sizes
from provisa_dagster.cli.output import Exit, complain, plural, say, say_json, warn
from provisa_dagster.cli.progress import progress_bars
from provisa_dagster.harvest.findings import notices_of
from provisa_dagster.orgs.connection_settings import Task
from provisa_dagster.problems import BadInput, Notice

if TYPE_CHECKING:
    from provisa_dagster.harvest.checks.job import Checked

_VERDICTS = {"pass": "passed", "warn": "warned", "fail": "failed", "error": "could not be run"}


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_connection(parser)
    parser.add_argument(
        "--task",
        choices=get_args(Task),
        action="append",
        dest="tasks",
        help="only this task (may be repeated); by default all but extract",
    )
    parser.add_argument("--all", action="store_true", help="also list passed checks, and profiles")
    add_json(parser)


def run(arguments: Namespace) -> Exit:
    checked = _checked(arguments)
    results = [result for each in checked for result in each.results]
    is_ok = not any(each.status in ("fail", "error") for each in results)
    if arguments.json:
        say_json(
            {
                "ok": is_ok,
                "results": [{k: v for k, v in asdict(r).items() if k != "told"} for r in results],
                "untested_keys": [key for each in checked for key in each.untested],
                "profiles": [profile for each in checked for profile in each.profiles],
            }
        )
    else:
        for each in checked:
            _say(each, arguments.all)
    return Exit.DONE if is_ok else Exit.PARTIAL


def _checked(arguments: Namespace) -> list["Checked"]:
    from provisa_dagster.harvest.checks.job import Checked, Job
    from provisa_dagster.orgs.effective import OrgLoader
    from provisa_dagster.store.store import Store

    loader = OrgLoader(org_of(arguments))
    loader.load()  # bad input creates no store
    tasks: list[Task] = arguments.tasks or ["test", "profile", "freshness"]
    with progress_bars("Checking"), Store.open() as store:
        job = Job(store, loader, arguments.connection)
        with job.turn(complain):
            steps = list(job.steps(tasks))
    for step in steps:
        if isinstance(step, Notice):
            warn([step])
        elif not isinstance(step, Checked):
            warn(notices_of(step.extraction, job.connection))
            complain(f"Saved snapshot {step.head.number}: {sizes(step.head.counts)}.")
    checked = [each for each in steps if isinstance(each, Checked)]
    if not checked and set(tasks) != {"extract"}:
        raise BadInput(f"the connection '{job.connection}' has nothing to check")
    return checked


def _say(checked: "Checked", everything: bool) -> None:
    tally = Counter[str](each.status for each in checked.results)
    counts = ", ".join(f"{tally[key]:,} {said}" for key, said in _VERDICTS.items() if tally[key])
    say(f"{checked.family}: {counts or 'none'}")
    for each in checked.results:
        if everything or each.status != "pass":
            finding = f": {each.message}" if each.message else ""
            say(f"  {each.status.upper():5} {each.table}: {each.name}{finding}")
    for key in checked.untested:
        if everything or key.origin == "declared":
            named = f"{key.origin} {key.kind} key ({', '.join(key.columns)})"
            say(f"  not tested: {key.table}: {named}: {key.untested}")
    for profile in checked.profiles if everything else ():
        say(f"  {profile.table}: {plural(profile.rows, 'row')}")
        for name, column in profile.columns.items():
            figures = [f"{profile.null_percent(name):.1f}% null"]
            figures += [f"{column.distinct:,} distinct"] if column.distinct is not None else []
            if values := profile.ranges.get(name):
                figures += [f"{k} {v:.10g}" for k, v in asdict(values).items() if v is not None]
            say(f"    {name}: {', '.join(figures)}")
