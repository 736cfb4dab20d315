"""The faults really happen: a case that injects one would otherwise pass for nothing."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from tests.servers.fake import FakeServer, Refusal, route
from tests.servers.faults import REFUSED
from tests.servers.harness import ROLE, harness_of, providers
from tests.servers.process import launched
from tests.servers.view import observer

SIGNED_IN = {"Authorization": f"Bearer {FakeServer.secret}"}


class Notes(FakeServer):
    def empty_state(self):
        return {}

    @route("PUT", "/notes/{name}")
    def put(self, request, name):
        self.state[name] = request.json()

    @route("GET", "/notes/{name}")
    def get(self, request, name):
        if name not in self.state:
            raise Refusal(404, "no such note")
        return self.state[name]

    @route("GET", "/broken")
    def broken(self, request):
        raise KeyError("a slip in the fake")


@pytest.fixture
def fake():
    with Notes() as fake:
        yield fake


@pytest.fixture
def client(fake):
    with httpx.Client(base_url=fake.url, headers=SIGNED_IN, trust_env=False) as client:
        yield client


def test_a_route_matches_the_raw_path_and_is_handed_it_decoded(fake, client):
    client.put("/notes/a%2Fb", json="kept")
    assert fake.state == {"a/b": "kept"}
    assert client.get("/notes/a/b").status_code == 404
    assert "a/b" in fake.received_text()
    assert len(fake.writes) == 1


def test_the_credential_is_checked(fake, client):
    assert client.put("/notes/a", json=1, auth=("anyone", "wrong")).status_code == 401
    assert client.put("/notes/b", json=1, auth=("anyone", fake.secret)).status_code == 200
    assert fake.state == {"b": 1}


def test_one_request_in_so_many_is_turned_away_before_it_lands(fake, client):
    fake.faults.fail_one_in = 2
    answers = [client.put(f"/notes/{number}", json=1) for number in range(4)]
    assert [answer.status_code for answer in answers] == [200, 429, 200, 503]
    assert answers[1].headers["Retry-After"] == "0"
    assert list(fake.state) == ["0", "2"]


@pytest.mark.parametrize(
    ("fault", "value", "status", "said"),
    [
        ("refuse_writes", "bad", 400, REFUSED),
        ("fail_writes", "", 500, "internal error"),
        ("max_body_bytes", 3, 413, "too large"),
        ("unauthorized", True, 401, FakeServer.secret),
        ("impostor", True, 200, "<html>"),
    ],
)
def test_a_write_that_meets_a_fault_does_not_land(fake, client, fault, value, status, said):
    setattr(fake.faults, fault, value)
    answer = client.put("/notes/a", json="bad")
    assert (answer.status_code, fake.state) == (status, {})
    assert said in answer.text


def test_reads_fail_alone_and_not_for_an_observer(fake, client):
    fake.faults.fail_reads = ""
    assert client.put("/notes/a", json=1).status_code == 200
    assert client.get("/notes/a").status_code == 500
    with observer(fake.url, headers=SIGNED_IN) as onlooker:
        assert onlooker.get("/notes/a").json() == 1
    assert len(fake.requests) == 2


def test_a_write_lands_although_its_answer_is_lost(fake, client):
    fake.faults.after_write, fake.faults.after_write_times = "drop", 1
    with pytest.raises(httpx.RemoteProtocolError):
        client.put("/notes/a", json=1)
    assert client.put("/notes/b", json=2).status_code == 200
    assert fake.state == {"a": 1, "b": 2}


@pytest.mark.parametrize(
    ("fault", "error"), [("down", httpx.RemoteProtocolError), ("hang", httpx.ReadTimeout)]
)
def test_a_dead_server_answers_nothing_until_it_is_healed(fake, client, fault, error):
    setattr(fake.faults, fault, True)
    with pytest.raises(error):
        client.put("/notes/a", json=1, timeout=0.1 if fault == "hang" else 30)
    fake.heal()
    assert client.get("/notes/a").status_code == 404


def test_requests_wait_out_their_latency_side_by_side(fake, client):
    fake.latency_ms = 200
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(client.get, ["/notes/a"] * 4))
    assert fake.peak_concurrency > 1


def test_a_backup_can_be_restored_more_than_once(fake, client):
    backup = fake.save()
    for _ in range(2):
        client.put("/notes/a", json=1)
        fake.restore(backup)
        assert fake.state == {}


def test_a_crash_in_a_route_fails_the_test_that_met_it():
    with (
        pytest.raises(AssertionError, match="a slip in the fake"),
        Notes() as fake,
        observer(fake.url, headers=SIGNED_IN) as onlooker,
    ):
        onlooker.get("/broken")


@pytest.mark.parametrize("provider", providers())
def test_the_command_prints_its_settings_and_ends_cleanly(provider):
    command = [sys.executable, "-m", "tests.servers", provider]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE) as server:
        ready = server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert server.stdout.read() == b""
    assert server.returncode == 0
    settings = json.loads(ready)
    assert [(c["provider"], c["domains"]) for c in settings["catalogs"]] == [(provider, ["*"])]
    assert [target["role"] for target in settings["metadata_export"]["targets"]] == [ROLE]


def test_a_benchmark_reads_the_request_count_from_another_process():
    provider = next(name for name in providers() if harness_of(name).over_http)
    with launched(provider, fail_one_in=2) as server:
        for _ in range(2):
            httpx.get(f"{server.stats_url}/elsewhere", trust_env=False, verify=False)
        stats = server.take_stats()
        assert (stats["requests"], stats["statuses"]["429"]) == (2, 1)
        assert server.take_stats()["requests"] == 0
