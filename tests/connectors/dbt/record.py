"""Has a real dbt build the project beside this file, and keeps the artifacts that it writes.

python -m tests.connectors.dbt.record PATH/TO/dbt     # dbt-core 1.11 with dbt-postgres
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.connectors.conftest import Database
from tests.servers.postgres import Postgres

HERE = Path(__file__).parent
SALES = """
    CREATE TABLE raw_sales (id int, country text, status text, amount numeric(10, 2));
    INSERT INTO raw_sales VALUES (1, 'de', 'open', 5), (2, 'fr', 'lost', 5)"""


def keep(project, name, kept_as):
    artifact = json.loads((project / "target" / name).read_text().replace(str(project), "/shop"))
    # These hold dbt's own source.
    artifact |= {key: {} for key in ("macros", "docs") if key in artifact}
    (HERE / "artifacts" / kept_as).write_text(json.dumps(artifact) + "\n")


def record(dbt):
    with Postgres() as postgres, tempfile.TemporaryDirectory() as scratch:
        Database(postgres.create_database("shop")).run(SALES)
        project = Path(shutil.copytree(HERE / "project", f"{scratch}/shop"))
        environment = os.environ | {"DO_NOT_TRACK": "1", "SHOP_PORT": str(postgres.port)}
        subprocess.run([dbt, "build"], cwd=project, env=environment, check=False)
        keep(project, "run_results.json", "run_results.json")
        subprocess.run([dbt, "docs", "generate"], cwd=project, env=environment, check=True)
        keep(project, "run_results.json", "run_results_after_docs.json")
        for name in ("manifest.json", "catalog.json"):
            keep(project, name, name)


if __name__ == "__main__":
    record(sys.argv[1])
