"""`serve`, `notify` and `migrate` with bad input, and how the supervisor ends."""

import os
import signal
import socket
import subprocess
import sys

import pytest
from filelock import FileLock

from provisa_dagster.cli.main import main
from provisa_dagster.orgs.outline import Outline, save_outline
from provisa_dagster.store.changes import untaken_changes
from provisa_dagster.store.location import home
from provisa_dagster.store.store import Store
from tests.servers.postgres import free_port
from tests.serving.server import Server, eventually
from tests.serving.tenant import Tenant

SUPERVISING = """
import os, sys
from provisa_dagster.runs.supervisor import Child, Supervisor
command = ["sh", "-c", 'sleep 600 & echo $$ $! >> "$0"; wait', sys.argv[1]]
child = Child("it", command, works=lambda: not os.path.exists(sys.argv[1] + ".stuck"), patience=0.5)
Supervisor([child], os.environ, print).run(lambda: None)
"""


@pytest.fixture
def model(tmp_path, fakes):
    return str(Tenant(tmp_path, "shop", {"docs": fakes.folder()}).file)


@pytest.fixture
def refused(capsys):
    def run(*arguments):
        assert main(arguments) == 2
        return capsys.readouterr().err

    return run


def test_serve_refuses_what_it_cannot_serve(model, refused, monkeypatch, tmp_path):
    ports = (f"--port={free_port()}", f"--ui-port={free_port()}")
    assert "both the org 'default'" in refused("serve", model, model, *ports)
    assert "one MODEL" in refused("serve", "--org=shop", *ports)
    assert "missing.yaml" in refused("serve", str(tmp_path / "missing.yaml"), *ports)
    assert "'...'" in refused("serve", model, "--org=a...b", *ports)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = f"--ui-port={taken.getsockname()[1]}"
        assert "Choose another --ui-port" in refused("serve", model, ports[0], port)
    with FileLock(home() / "serve.lock"):
        assert "another `serve`" in refused("serve", model, *ports)
    (home() / "dagster.yaml").write_text("run_queue: {dequeue_every: 3}")
    assert "dequeue_every" in refused("serve", model, *ports)
    monkeypatch.setenv("PROVISA_DAGSTER_ORGS", model)
    assert "needs `orgs`" in refused("serve", *ports)


def test_notify_records_only_what_is_served(refused, capsys):
    assert "there is no store" in refused("notify", "acme")
    with Store.open() as store:
        save_outline(store, Outline("acme", {"main": "files"}))
        assert "Did you mean 'acme'?" in refused("notify", "acne")
        assert "Did you mean 'main'?" in refused("notify", "acme", "--catalog=mian")
        assert not untaken_changes(store)
        assert main(["notify", "acme"]) == 0
        assert "no daemon is running" in capsys.readouterr().err
        assert [change.org for change in untaken_changes(store).values()] == ["acme"]


def test_two_first_processes_create_one_instance(tmp_path):
    commands = [Server(tmp_path).start_cli("migrate") for _ in range(2)]
    outputs = [command.communicate(timeout=240) for command in commands]
    assert [command.returncode for command in commands] == [0, 0], outputs


def running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_child_is_revived_and_nothing_outlives_the_supervisor(tmp_path, how):
    noted = tmp_path / "pids"
    noted.touch()

    def pids(count):
        return eventually(lambda: noted.read_text().split()[count - 2 : count], "a child")

    with subprocess.Popen([sys.executable, "-c", SUPERVISING, noted]) as supervisor:
        try:
            os.kill(int(pids(2)[0]), signal.SIGKILL)
            assert all(map(running, pids(4)))
            noted.with_suffix(".stuck").touch()
            pids(6)
        finally:
            supervisor.send_signal(how)
    assert supervisor.returncode == (-how if how == signal.SIGKILL else 0)
    eventually(lambda: not any(map(running, noted.read_text().split())), "all to end", seconds=30)
