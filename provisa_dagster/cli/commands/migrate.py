from argparse import ArgumentParser, Namespace

from provisa_dagster.cli.output import Exit, say
from provisa_dagster.store.location import home, postgres_url
from provisa_dagster.store.store import Store


def add_arguments(parser: ArgumentParser) -> None:
    """It has none: the environment says where the state is."""


def run(arguments: Namespace) -> Exit:
    from provisa_dagster.runs.instance import upgrade_instance  # `--help` need not wait for Dagster

    with Store.open() as store:
        upgrade_instance(store)
    say(
        f"The store and Dagster's tables in {'Postgres' if postgres_url() else home()} are current."
    )
    return Exit.DONE
