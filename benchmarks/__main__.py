"""`python -m benchmarks`: snapshot and publish, at several sizes."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

from benchmarks import publish, snapshot
from tests.servers.harness import providers

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--tables", type=int, nargs="+", default=[1_000, 10_000])
parser.add_argument("--providers", nargs="*", choices=providers(), default=["files", "openlineage"])
parser.add_argument("--no-snapshot", action="store_true")
arguments = parser.parse_args()

print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
with tempfile.TemporaryDirectory() as scratch:
    if not arguments.no_snapshot:
        snapshot.run(Path(scratch), arguments.tables)
        print()
    if arguments.providers:
        publish.run(Path(scratch), arguments.tables, arguments.providers)
