"""`python -m benchmarks`: every table of docs/benchmarks.md, or those that are named."""

import argparse
import os
import platform
import tempfile
from importlib import import_module
from pathlib import Path

from tests.servers.harness import providers

PARTS = ("snapshot", "publish", "change_latency", "definitions", "harvest")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
parser.add_argument("--tables", type=int, nargs="+", default=[100, 1_000, 10_000])
parser.add_argument("--providers", nargs="+", choices=providers(), default=providers())
arguments = parser.parse_args()

print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
with tempfile.TemporaryDirectory() as scratch:
    for part in arguments.only:
        print(flush=True)
        sized = (Path(scratch), arguments.tables)
        given = {"snapshot": sized, "publish": (*sized, arguments.providers)}.get(part, ())
        # Imported only now, since a child's peak memory starts from this process's.
        import_module(f"benchmarks.{part}").run(*given)
