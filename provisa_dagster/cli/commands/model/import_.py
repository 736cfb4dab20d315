from argparse import ArgumentParser, Namespace

from provisa_dagster.cli.output import Exit


def add_arguments(parser: ArgumentParser) -> None: ...


def run(arguments: Namespace) -> Exit:
    raise NotImplementedError
