"""From saving an edit to a 100-table model until the catalog shows it, under the real daemon.

First on a quiet server. Then while 20 other orgs' reconciles are queued and one catalog hangs.
"""

import os
import random
import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import yaml
from sqlalchemy import func, select

from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.listing import read_orgs
from provisa_dagster.orgs.outline import outline_of, save_outline
from provisa_dagster.orgs.served import entry_of
from provisa_dagster.store.deliveries import open_deliveries
from provisa_dagster.store.schema import changes
from tests.make_model import MARKER, make_model
from tests.servers.files.folder import TemporaryFolder
from tests.servers.openlineage.fake import FakeMarquez
from tests.serving.server import Server, eventually
from tests.serving.tenant import NEVER, Tenant

QUIET_EDITS, BUSY_EDITS, OTHER_ORGS = 10, 3, 20
STEPS = ("Noticed", "Run queued", "Run started", "In the catalog")
# What an org's schedule submits, without the wait for its minute to come.
RECONCILE = """mutation($org: String!) { launchRun(executionParams: {
    selector: {repositoryLocationName: "provisa_dagster", repositoryName: "__repository__",
               jobName: "publish"},
    executionMetadata: {tags: [{key: "dagster/partition", value: $org},
        {key: "provisa/trigger", value: "reconcile"}, {key: "dagster/priority", value: "-2"}]}
    }) { __typename } }"""


class Editor:
    def __init__(self, folder, catalog):
        self.file = folder / "shop.yaml"
        self._catalog = catalog
        self._random = random.Random(1)
        self._edits = 0
        model = make_model(tables=100) | catalog.settings()
        model["metadata_export"]["reconcile_cron"] = NEVER
        table = next(each for each in model["tables"] if MARKER not in each["description"])
        table["description"] = "Edit number 0."
        self._text = yaml.safe_dump(model, sort_keys=False)
        self.file.write_text(self._text)

    def measure(self, server, store):
        """Seconds from the save to each of `STEPS`, and how many reconciles were still queued."""
        eventually(lambda: not open_deliveries(store, "shop"), "the last publish to end")
        time.sleep(self._random.uniform(0, 4))  # so that edits fall anywhere in the sensor's round
        self._edits += 1
        text = f"Edit number {self._edits}."
        self._catalog.forget_requests()
        self.file.write_text(self._text.replace("Edit number 0.", text))
        saved = time.time()
        eventually(lambda: self._has(text.encode()), "the edit", every=0.02)
        landed = time.time()
        recorded = select(func.max(changes.c.added_at)).where(changes.c.org == "shop")
        noticed = store.run(lambda connection: connection.scalar(recorded))
        runs = server.runs()
        run = [each for each in runs if each.org == "shop"][-1]
        moments = (noticed, run.created, run.started, landed)
        return [moment - saved for moment in moments], sum(r.status == "QUEUED" for r in runs)

    def _has(self, text):
        return any(text in write.body for write in self._catalog.writes)


def others(folder, hanging):
    tenants = [Tenant(folder, "org0", {"main": hanging}, tables=20)]
    for number in range(1, OTHER_ORGS):
        catalog = TemporaryFolder()
        catalog.path = folder / f"published{number}"
        tenants.append(Tenant(folder, f"org{number}", {"main": catalog}, tables=20))
    return tenants


def row(name, samples):
    steps = [median(each[step] for each in samples) for step in range(len(STEPS))]
    worst = max(each[-1] for each in samples)
    print(
        f"| {name} | {len(samples)} | " + " | ".join(f"{s:.1f} s" for s in (*steps, worst)) + " |"
    )


def run():
    with TemporaryDirectory() as scratch, FakeMarquez() as catalog, FakeMarquez() as hanging:
        folder = Path(scratch)
        editor, tenants = Editor(folder, catalog), others(folder, hanging)
        server = Server(folder, {"shop": editor.file} | {each.org: each.file for each in tenants})
        mark_others_as_seen(server)
        with server, server.store() as store:
            server.await_rest("shop")
            quiet = [editor.measure(server, store)[0] for _ in range(QUIET_EDITS)]
            hanging.faults.hang = True
            for tenant in tenants:
                launched = server.graphql(RECONCILE, org=tenant.org)
                assert launched["__typename"] == "LaunchRunSuccess", launched
            eventually(lambda: hanging.requests, "a reconcile to hang")
            busy = [editor.measure(server, store) for _ in range(BUSY_EDITS)]
    print("Median seconds after saving an edit to a 100-table model\n")
    print(f"| Server | Edits | {' | '.join(STEPS)} | Slowest |\n{'|---' * (len(STEPS) + 3)}|")
    row("Quiet", quiet)
    row(f"{OTHER_ORGS} reconciles queued, one catalog hanging", [each for each, _ in busy])
    print(f"\nReconciles still queued as each busy edit landed: {[left for _, left in busy]}.")


def mark_others_as_seen(server):
    """Spares the benchmark a first run for each of the other orgs."""
    server.home.mkdir()
    with patch.dict(os.environ, server.environment, clear=True), server.store() as store:
        for name, org in read_orgs(server.orgs_file).items():
            loader = OrgLoader(org)
            seen = None if name == "shop" else loader.revision()
            outline = replace(outline_of(name, loader), revision=seen, entry=entry_of(org))
            save_outline(store, outline)
