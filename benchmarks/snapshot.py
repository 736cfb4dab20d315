"""Loading and `snapshot` as whole processes, beside PyYAML's C loader on the same file."""

import sys
from statistics import median_low

from benchmarks.measure import COMMAND, generated_model, measure, print_header, print_row

_YARDSTICK = """
import sys, time, yaml
text = open(sys.argv[1]).read()
started = time.perf_counter()
yaml.load(text, yaml.CSafeLoader)
print(time.perf_counter() - started)
"""
_LOAD = """
import sys
from provisa_dagster.orgs.model import load_model
from provisa_dagster.orgs.org import Org
load_model(Org(model=sys.argv[1]))
"""
_LARGEST_YARDSTICK = 1_000


def run(folder, sizes):
    print_header("Tables", "Load", "Peak memory", "`snapshot`", "Peak memory", "`yaml.load` alone")
    for tables in sizes:
        model = generated_model(folder, tables)
        runs = range(3 if tables <= _LARGEST_YARDSTICK else 1)
        cells = []
        for command in (
            (sys.executable, "-c", _LOAD, model),
            (*COMMAND, "snapshot", model, "--role", "catalog_reader"),
        ):
            # Or it would open the store that `make demo` leaves in the checkout.
            cost = median_low(measure(*command, home=folder / "no-store") for _ in runs)
            cells += (f"{cost.seconds:.2f} s", f"{cost.peak_mb:,.0f} MB")
        parses = (measure(sys.executable, "-c", _YARDSTICK, model, keep_output=True) for _ in runs)
        if tables <= _LARGEST_YARDSTICK:
            cells.append(f"{median_low(float(parse.output) for parse in parses):.2f} s")
        else:
            cells.append("")
        print_row(f"{tables:,}", *cells)
