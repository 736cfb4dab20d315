"""Run the conformance suite against your own catalog. Other options go to pytest."""

import argparse
import os
import sys
from pathlib import Path

import pytest

from tests.conformance.named import (
    CATALOG_VARIABLE,
    FILE_VARIABLE,
    UnusableSettings,
    named_settings,
)


def main():
    parser = argparse.ArgumentParser(
        prog="python -m tests.conformance", description=__doc__, allow_abbrev=False
    )
    parser.add_argument("settings", type=Path, help="a file with `catalogs` and `metadata_export`")
    parser.add_argument("--catalog", metavar="ID", help="which one, if the file has several")
    arguments, for_pytest = parser.parse_known_args()
    try:
        settings = named_settings(arguments.settings, arguments.catalog)
    except UnusableSettings as problem:
        print(f"{arguments.settings}: {problem}", file=sys.stderr)
        return 2
    os.environ[FILE_VARIABLE] = str(arguments.settings.resolve())
    os.environ[CATALOG_VARIABLE] = settings["catalogs"][0]["id"]
    # A long traceback prints each function's arguments, and so the credential.
    suite = Path(__file__).parent
    return pytest.main([str(suite), f"--ignore={suite}/test_named.py", "--tb=short", *for_pytest])


if __name__ == "__main__":
    sys.exit(main())
