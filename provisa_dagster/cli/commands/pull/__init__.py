"""`pull`: its flags choose one action, and with none it shows a table."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from provisa_dagster.cli.arguments import add_model, org_of
from provisa_dagster.cli.commands.pull import classifications, decisions, table
from provisa_dagster.cli.output import Exit
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.problems import BadInput
from provisa_dagster.store.audit import Act, operator
from provisa_dagster.store.store import Store

_Action = Callable[[Namespace, OrgLoader, Store, Act], Exit]
_BOTH = ("table", "catalog")
_OPTIONS = (*_BOTH, "lock", "allow_disclosure", "json")
_ACTIONS: dict[str, tuple[_Action, tuple[str, ...], tuple[str, ...]]] = {
    "accept": (table.accept, _BOTH, ("lock", "allow_disclosure")),
    "unlock": (decisions.unlock, _BOTH, ()),
    "accepted": (decisions.accepted, (), (*_BOTH, "json")),
    "yaml": (decisions.yaml, (), _BOTH),
    "undo": (decisions.undo, (), _BOTH),
    "classifications": (classifications.classify, (), ("catalog", "json")),
    "lock": (decisions.lock, (*_BOTH, "lock"), ()),
}
"""By flag: the action, the options that it needs, and the others that it takes."""
_SHOW = (table.show, ("table",), ("catalog", "json"))


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--table", metavar="NAME", help="by business or physical name")
    parser.add_argument("--catalog", metavar="ID", help="default: each one that can answer")
    parser.add_argument("--json", action="store_true", help="print JSON")
    actions = parser.add_argument_group("actions (with none, the table is shown)")
    one = actions.add_mutually_exclusive_group()
    one.add_argument(
        "--accept",
        metavar="WHAT",
        nargs="+",
        action="extend",
        help=f"take these changes: their ids, or {', '.join(table.KINDS)} or all",
    )
    one.add_argument("--accepted", action="store_true", help="list accepted values and locks")
    one.add_argument("--yaml", action="store_true", help="print them for the model's file")
    one.add_argument(
        "--undo", metavar="ID", nargs="+", action="extend", help="drop these of them, or all"
    )
    one.add_argument(
        "--classifications", action="store_true", help="read which columns are called sensitive"
    )
    one.add_argument("--unlock", action="store_true", help="let our descriptions win again")
    actions.add_argument(
        "--lock",
        action="store_true",
        help="stop overwriting the table's descriptions there; alone or with --accept",
    )
    parser.add_argument(
        "--allow-disclosure",
        action="store_true",
        help="also accept text that names what another catalog is not shown",
    )
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask before accepting")


def run(arguments: Namespace) -> Exit:
    flag = next((name for name in _ACTIONS if getattr(arguments, name)), None)
    action, needs, takes = _ACTIONS[flag] if flag else _SHOW
    what = f"--{flag}" if flag else "showing a table"
    for name in _OPTIONS:
        given, option = getattr(arguments, name), f"--{name.replace('_', '-')}"
        if name in needs and not given:
            raise BadInput(f"{what} needs {option}; see `provisa-dagster pull --help`")
        if given and name not in (*needs, *takes):
            raise BadInput(f"{option} does not go with {what}")
    loader = OrgLoader(org_of(arguments))
    by = Act(loader.model().org, operator(), "pull")
    with Store.open() as store:
        return action(arguments, loader, store, by)
