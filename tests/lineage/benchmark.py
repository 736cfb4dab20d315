"""Times lineage on 1,000 generated 20-column views: `python -m tests.lineage.benchmark`."""

import gc
import time
from collections import defaultdict

from tests.make_model import ModelBuilder


def main():
    tables = ModelBuilder(10_000, 1).build()["tables"]
    started = time.process_time()
    from provisa_dagster.lineage.trace import Relation, trace

    print(f"import: {time.process_time() - started:.2f} s of CPU")
    by_name = defaultdict(list)
    for table in tables:
        relation = Relation(table["table"], tuple(column["name"] for column in table["columns"]))
        for name in {table["table"], table.get("alias", table["table"])}:
            by_name[name.lower()].append(relation)
    views = [table["view_sql"] for table in tables if "view_sql" in table]
    started = time.process_time()
    traces = [trace(sql, lambda parts: by_name[parts[-1].lower()]) for sql in views]
    each = (time.process_time() - started) / len(views)
    resolved = sum(len(found.outputs) == 20 and not found.problems for found in traces)
    print(f"{resolved} of {len(views)} views resolved, {each * 1000:.1f} ms of CPU each")


if __name__ == "__main__":
    gc.disable()  # as it is while a snapshot is built
    main()
