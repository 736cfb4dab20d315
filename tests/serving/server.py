"""Starts `provisa-dagster serve` as a user would, and reads it back through Dagster's API."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import httpx

from provisa_dagster.store.changes import untaken_changes
from provisa_dagster.store.deliveries import open_deliveries
from provisa_dagster.store.store import Store
from tests.servers.postgres import free_port

PATIENCE_SECONDS = 240
COMMAND = (sys.executable, "-m", "provisa_dagster")
_RUNS = """{ runsOrError { ... on Runs { results {
    runId status creationTime startTime tags { key value } assetSelection { path } } } } }"""
_MESSAGES = """query($id: ID!) { logsForRun(runId: $id) { ... on EventConnection { events {
    ... on MessageEvent { message } ... on ErrorEvent { error { message } } } } } }"""
_SCHEDULES = """{ repositoriesOrError { ... on RepositoryConnection { nodes { schedules {
    name cronSchedule executionTimezone scheduleState { status } } } } } }"""


def eventually(condition, what, *, seconds=PATIENCE_SECONDS, every=0.25):
    """The first true value of `condition()`."""
    until = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < until, f"gave up waiting for {what}"
        time.sleep(every)
    return value


def save(path: Path, document):
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(document, indent=1))
    draft.replace(path)


def clean_environment(**variables):
    """This process's, less whatever would reach the developer's own state."""
    ours = ("PROVISA_DAGSTER_", "PROVISA_ENGINE", "DAGSTER_", "ORG_ID")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return kept | {"DAGSTER_DISABLE_TELEMETRY": "1"} | {k: str(v) for k, v in variables.items()}


@dataclass(frozen=True)
class Run:
    id: str
    status: str
    created: float
    started: float | None
    tags: dict
    catalogs: frozenset

    @property
    def org(self):
        return self.tags.get("dagster/partition")

    @property
    def trigger(self):
        return self.tags.get("provisa/trigger")

    @property
    def ended(self):
        return self.status in ("SUCCESS", "FAILURE", "CANCELED")


class Server:
    """A context manager. `models` maps each org's id to its model file."""

    def __init__(self, folder: Path, models=None, *, arguments=(), database_url=None, **variables):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.home = folder / "home"
        self.orgs_file = folder / "orgs.json"
        self.log = folder / "serve.log"
        self.port, self.ui_port = free_port(), free_port()
        self.url, self.ui_url = (f"http://127.0.0.1:{port}" for port in (self.port, self.ui_port))
        self.environment = clean_environment(PROVISA_DAGSTER_HOME=self.home, **variables)
        self._arguments = arguments
        self._database_url = database_url
        self.models = {}
        if database_url:
            self.environment["PROVISA_DAGSTER_DATABASE_URL"] = database_url
        if models is not None:
            self.environment["PROVISA_DAGSTER_ORGS"] = str(self.orgs_file)
            self.list_orgs(models)

    def command(self):
        ports = (f"--port={self.port}", f"--ui-port={self.ui_port}")
        return [*COMMAND, "serve", *self._arguments, *ports]

    def ready(self):
        return self.ui_url in self.log.read_text()

    def __enter__(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, env=self.environment, stdout=log, stderr=log
            )
        try:
            eventually(lambda: self.process.poll() is not None or self.ready(), "the server")
            assert self.process.poll() is None, self.log.read_text()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        try:
            return self.process.wait(90)
        finally:
            self.process.kill()

    def list_orgs(self, models):
        self.models = dict(models)
        entries = [{"id": org, "model": str(model)} for org, model in models.items()]
        save(self.orgs_file, {"orgs": entries})

    def store(self):
        return Store.open(self._database_url or f"sqlite:///{self.home / 'store.db'}")

    def start_cli(self, *arguments, **variables):
        """Another of our commands, on the same state."""
        return subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment | {name: str(value) for name, value in variables.items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def graphql(self, query, **variables):
        document = {"query": query, "variables": variables}
        answer = httpx.post(f"{self.ui_url}/graphql", json=document, timeout=120, trust_env=False)
        assert "errors" not in answer.json(), answer.text
        (data,) = answer.json()["data"].values()
        return data

    def runs(self, org=None):
        """Oldest first."""
        runs = [
            Run(
                run["runId"],
                run["status"],
                run["creationTime"],
                run["startTime"],
                {tag["key"]: tag["value"] for tag in run["tags"]},
                frozenset(key["path"][1] for key in run["assetSelection"] or () if key["path"][1:]),
            )
            for run in reversed(self.graphql(_RUNS)["results"])
        ]
        return [run for run in runs if org in (None, run.org)]

    def await_run(self, org, wanted, *, after=()):
        """The first run of the org, other than those in `after`, for which `wanted` holds."""
        known = {run.id for run in after}

        def found():
            return next((r for r in self.runs(org) if r.id not in known and wanted(r)), None)

        return eventually(found, f"a run of {org}", every=0.5)

    def messages(self, run):
        events = self.graphql(_MESSAGES, id=run.id)["events"]
        errors = [event["error"] for event in events if event.get("error")]
        return "\n".join(each["message"] for each in (*events, *errors))

    def schedules(self):
        return {
            each["name"]: (
                each["cronSchedule"],
                each["executionTimezone"],
                each["scheduleState"]["status"],
            )
            for repository in self.graphql(_SCHEDULES).get("nodes", ())
            for each in repository["schedules"]
        }

    def await_rest(self, org):
        """Until the org owes nothing and has no run under way. Returns its runs."""
        with self.store() as store:

            def resting():
                if open_deliveries(store, org) or untaken_changes(store):
                    return None
                runs = self.runs(org)
                return all(run.ended for run in runs) and runs

            return eventually(resting, f"{org} to come to rest", every=0.5)
