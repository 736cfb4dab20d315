"""The API on a loopback port, in this process, with a stand-in for Dagster's daemon."""

import socket
import threading
from contextlib import ExitStack, contextmanager
from functools import cache

import httpx
import uvicorn

from provisa_dagster.api.app import create_app
from provisa_dagster.api.service import Options, Service
from provisa_dagster.orgs.served import served_loader
from provisa_dagster.publish import options as publishing
from provisa_dagster.publish.backlog import Owed, claim_due
from provisa_dagster.publish.run import Publication
from provisa_dagster.publish.watch import Watch
from provisa_dagster.store.pulses import DAEMON, beat
from provisa_dagster.store.reports import save_report
from provisa_dagster.store.store import Store
from provisa_dagster.store.tokens import RIGHTS, create_token
from tests.serving.server import eventually, save
from tests.serving.tenant import READER

DAGSTER_URL = "http://dagster.example.com"


@cache
def _application():
    """Building the routes takes longer than most tests, so each test only renews the service."""
    return create_app(Service(None, Options()))


class Api(ExitStack):
    """`client` has no token until `sign_in`. `heard` collects the text of every answer."""

    def __init__(self, orgs_file):
        super().__init__()
        self.orgs_file = orgs_file
        self.store = self.enter_context(Store.open())
        self.service = _application().state.service
        self.service.__init__(self.store, Options(DAGSTER_URL))
        self.heard = []
        listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(uvicorn.Config(_application(), log_config=None, ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        self.callback(thread.join)
        self.callback(setattr, server, "should_exit", True)
        eventually(lambda: server.started, "the API", every=0.01)
        hooks = {"response": [lambda answer: self.heard.append(answer.read().decode())]}
        self.client = self.enter_context(
            httpx.Client(
                base_url=self.url, timeout=240, trust_env=False, verify=False, event_hooks=hooks
            )
        )

    def list_orgs(self, *tenants, entries=None, **top):
        """`entries` has more keys for each org's entry, by its id."""
        orgs = [
            {"id": t.org, "model": str(t.file), **(entries or {}).get(t.org, {})} for t in tenants
        ]
        save(self.orgs_file, {"orgs": orgs, **top})

    def token(self, org="shop", rights=RIGHTS, role=READER, name=None):
        return create_token(self.store, "a test", org, rights, role, name)

    def sign_in(self, *grant, **more):
        token = self.token(*grant, **more)
        self.client.headers["Authorization"] = f"Bearer {token}"
        return token

    def call(self, method, path, body=None, *, status=200, **options):
        answer = self.client.request(method, path, json=body, **options)
        assert answer.status_code == status, answer.text
        return answer.json()

    def get(self, path, **params):
        return self.call("GET", path, params=params)

    def refused(self, method, path, body=None):
        """The fields at fault, each with its message."""
        refusal = self.call(method, path, body, status=400)
        return {each["field"]: each["message"] for each in refusal["problems"]}

    @contextmanager
    def daemon(self):
        """The sensor's and a run's own steps, on a thread and without Dagster."""
        stop, watch, runs = threading.Event(), Watch(self.store), []

        def work():
            while not stop.wait(0.1):
                beat(self.store, DAEMON)
                watch.poll()
                for due in claim_due(self.store, lambda *_: True):
                    runs.append(due)
                    if due.catalogs:
                        self._run(due, f"run-{len(runs)}")

        beat(self.store, DAEMON)
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        try:
            yield runs
        finally:
            stop.set()
            thread.join()

    def _run(self, due, run_id):
        owed = Owed(self.store, due.org)
        publication = Publication(served_loader(due.org), self.store)
        options = publishing.Options(
            allow_mass_retire=bool(due.mass_retire_revision),
            allow_widening=bool(due.widening_revision),
            revision=due.mass_retire_revision or due.widening_revision,
        )
        targets = publication.effective.settings.targets
        wanted = [targets[name] for name in due.catalogs if name in targets]
        for report in publication.publish(wanted, options):
            save_report(self.store, due.org, run_id, report.document())
            owed.settle(report, options, run_id)
