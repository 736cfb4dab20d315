"""`python -m benchmarks`: every table of docs/benchmarks.md, or those that are named."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

from benchmarks import change_latency, definitions, harvest, publish, snapshot
from tests.servers.harness import providers

PARTS = {
    "snapshot": lambda folder: snapshot.run(folder, arguments.tables),
    "publish": lambda folder: publish.run(folder, arguments.tables, arguments.providers),
    "latency": lambda _: change_latency.run(),
    "definitions": lambda _: definitions.run(),
    "harvest": lambda _: harvest.run(),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
parser.add_argument("--tables", type=int, nargs="+", default=[100, 1_000, 10_000])
parser.add_argument("--providers", nargs="+", choices=providers(), default=providers())
arguments = parser.parse_args()

print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
with tempfile.TemporaryDirectory() as scratch:
    for part in arguments.only:
        print(flush=True)
        PARTS[part](Path(scratch))
