"""How long Dagster's definitions take to load, for one org and for 200 of two targets each.

Every run's process pays this. Each sample is a new interpreter, as a run's is.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.org import Org
from provisa_dagster.orgs.outline import outline_of, save_outline
from provisa_dagster.store.store import Store
from tests.make_model import make_model
from tests.serving.server import clean_environment, save

SAMPLES = 5
LOAD = """
import time
from provisa_dagster.definitions import defs
began = time.perf_counter()
repository = defs().get_repository_def()
repository.load_all_definitions()
print([time.perf_counter() - began, len(repository.schedule_defs)])
"""


def environment(folder):
    return clean_environment(
        PROVISA_DAGSTER_HOME=folder / "home", PROVISA_DAGSTER_ORGS=folder / "orgs.json"
    )


def prepare(folder, count):
    """As a server leaves them once it has seen each org. No two orgs share a catalog id."""
    (folder / "home").mkdir(parents=True)
    save(folder / "model.json", make_model(tables=20))
    with patch.dict(os.environ, environment(folder), clear=True), Store.open() as store:
        for org in (orgs := [f"org{number}" for number in range(count)]):
            ids = [f"{org}_company", f"{org}_partners"]
            catalogs = [{"id": i, "provider": "files", "path": i, "domains": ["*"]} for i in ids]
            targets = [{"catalog": each, "role": "catalog_reader"} for each in ids]
            export = {"enabled": True, "targets": targets}
            file = folder / f"{org}.json"
            save(
                file, {"includes": ["model.json"], "catalogs": catalogs, "metadata_export": export}
            )
            save_outline(store, outline_of(org, OrgLoader(Org(str(file), org))))
    save(folder / "orgs.json", {"orgs": [{"id": org, "model": f"{org}.json"} for org in orgs]})


def sample(folder, count):
    began = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", LOAD], env=environment(folder))
    whole = time.perf_counter() - began
    building, schedules = json.loads(output)
    assert schedules == count, f"{schedules} schedules for {count} orgs"
    return whole, building


def run():
    with TemporaryDirectory() as scratch:
        folders = {count: Path(scratch, str(count)) for count in (1, 200)}
        for count, folder in folders.items():
            prepare(folder, count)
        rounds = [{n: sample(folder, n) for n, folder in folders.items()} for _ in range(SAMPLES)]
    print(f"Loading the definitions, median of {SAMPLES}\n")
    print("| Orgs | New process to loaded | Of which after the imports |\n|---|---|---|")
    whole = {count: median(each[count][0] for each in rounds) for count in folders}
    for count in folders:
        building = median(each[count][1] for each in rounds)
        print(f"| {count} | {whole[count]:.2f} s | {building:.2f} s |")
    print(f"\n200 orgs take {whole[200] / whole[1]:.2f} times as long as one.")
