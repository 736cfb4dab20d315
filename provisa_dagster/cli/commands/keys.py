from argparse import ArgumentParser, Namespace

from provisa_dagster.cli.output import Exit, plural, say
from provisa_dagster.problems import BadInput
from provisa_dagster.store import sealing
from provisa_dagster.store.location import home, store_exists


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action",
        choices=("generate", "rotate"),
        help=f"print a key for ${sealing.KEYS_VARIABLE}, or encrypt every credential anew",
    )


def run(arguments: Namespace) -> Exit:
    say(sealing.new_key() if arguments.action == "generate" else _rotate())
    return Exit.DONE


def _rotate() -> str:
    from provisa_dagster.orgs.saving import reseal_all
    from provisa_dagster.store.audit import operator
    from provisa_dagster.store.store import Store

    if not store_exists():
        raise BadInput(f"there is no store in {home()}; run this where `serve` runs")
    with Store.open() as store:
        # Even with a key file: a rotation that was cut short must end before its old key goes.
        count = reseal_all(store, operator())
        key = f"the first key of ${sealing.KEYS_VARIABLE}. The others can now be removed"
        if not sealing.keys_in_environment():
            sealing.renew_key_file()
            count, key = reseal_all(store, operator()), f"a new key in {sealing.key_file()}"
    return f"Encrypted {plural(count, 'credential')} with {key}."
