"""Fuzz one reader under a memory cap. Each kind of failure is shown once, with its seed."""

import argparse
import faulthandler
import resource
import sys
import tempfile
import time
import traceback
from collections import Counter
from importlib import import_module
from itertools import count
from pathlib import Path
from random import Random

MEMORY_BYTES = 2 << 30
LONGEST_ATTEMPT_SECONDS = 60

parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
parser.add_argument("fuzzer", choices=["models", "lineage"])
parser.add_argument("--seconds", type=float, default=180)
parser.add_argument("--first-seed", type=int, default=0)
arguments = parser.parse_args()

resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
attempt = import_module(f"tests.fuzz.{arguments.fuzzer}").attempt
outcomes, places, deadline = Counter(), set(), time.monotonic() + arguments.seconds
with tempfile.TemporaryDirectory() as folder:
    for seed in count(arguments.first_seed):
        faulthandler.dump_traceback_later(LONGEST_ATTEMPT_SECONDS, exit=True)
        try:
            outcomes["accepted" if attempt(Random(seed), Path(folder)) else "refused"] += 1
        except Exception as error:
            outcomes["failed"] += 1
            if (place := str(traceback.extract_tb(error.__traceback__)[-1])) not in places:
                places.add(place)
                print(f"Seed {seed}:", traceback.format_exc(limit=-5)[:3000], flush=True)
        if time.monotonic() > deadline:
            break
print(", ".join(f"{number:,} {outcome}" for outcome, number in outcomes.most_common()))
sys.exit(bool(places))
