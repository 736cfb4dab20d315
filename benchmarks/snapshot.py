"""`snapshot` as a whole process, beside the time PyYAML's C loader needs to parse the same file."""

import sys
from statistics import median

from benchmarks.measure import COMMAND, generated_model, measure, print_header, print_row

_YARDSTICK = """
import sys, time, yaml
text = open(sys.argv[1]).read()
started = time.perf_counter()
yaml.load(text, yaml.CSafeLoader)
print(time.perf_counter() - started)
"""
_LARGEST_YARDSTICK = 1_000


def run(folder, sizes):
    print_header("Tables", "`snapshot`", "Peak memory", "`yaml.load` alone", "Ratio")
    for tables in sizes:
        model = generated_model(folder, tables)
        small = tables <= _LARGEST_YARDSTICK
        ours, parses = [], []
        for _ in range(5 if small else 1):
            ours.append(measure(*COMMAND, "snapshot", model, "--role", "catalog_reader"))
            if small:
                parse = measure(sys.executable, "-c", _YARDSTICK, model, keep_output=True)
                parses.append(float(parse.output))
        seconds = median(cost.seconds for cost in ours)
        beside = (
            (f"{median(parses):.2f} s", f"{seconds / median(parses):.2f}") if small else ("", "")
        )
        print_row(f"{tables:,}", f"{seconds:.2f} s", f"{ours[0].peak_mb:,.0f} MB", *beside)
