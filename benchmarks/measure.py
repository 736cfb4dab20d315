"""Runs a whole process and says what it cost."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).parents[1]
COMMAND = (sys.executable, "-m", "provisa_dagster")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    output: bytes


def measure(*command, home=None, keep_output=False):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PROVISA_DAGSTER_")}
    environment |= {"PROVISA_DAGSTER_HOME": str(home)} if home else {}
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=errors, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read().decode()[-2000:]}")
        peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        output = out.read() if keep_output else b""
        return Cost(seconds, usage.ru_utime + usage.ru_stime, peak_mb, output)


def generated_model(folder, tables):
    """Made in another process, since a child's peak memory starts from its parent's."""
    path = folder / f"model-{tables}.yaml"
    if not path.exists():
        generator = [sys.executable, CHECKOUT / "tests" / "make_model.py", f"--tables={tables}"]
        with path.open("wb") as file:
            subprocess.run([*generator, "--seed=1"], stdout=file, check=True)
    return path


def print_header(*names):
    print_row(*names)
    print_row("---", *["---:"] * (len(names) - 1))


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
