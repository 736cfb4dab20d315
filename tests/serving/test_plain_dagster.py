"""Dagster's own commands, on the checkout's `workspace.yaml` and `dagster.yaml`."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from tests.serving.server import Server, eventually
from tests.serving.tenant import Tenant

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]
CHECKOUT = Path(__file__).parents[2]


@contextmanager
def running(server, program, *arguments):
    command = [Path(sys.executable).with_name(program), *arguments]
    with (
        server.log.open("a") as log,
        subprocess.Popen(
            command,
            cwd=server.folder,
            env=server.environment,
            stdout=log,
            stderr=log,
            start_new_session=True,
        ) as process,
    ):
        try:
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def schedules(server):
    with suppress(httpx.TransportError):
        return server.schedules()


@pytest.mark.parametrize("together", [True, False], ids=["dagster dev", "separately"])
def test_it_publishes_without_our_own_server(tmp_path, fakes, together):
    shop = Tenant(tmp_path, "shop", {"main": fakes.marquez()})
    server = Server(tmp_path, {"shop": shop.file})
    for name in ("workspace.yaml", "dagster.yaml"):
        shutil.copy(CHECKOUT / name, tmp_path)
    port = f"--port={server.ui_port}"
    with ExitStack() as stack:
        if together:
            stack.enter_context(running(server, "dagster", "dev", port))
        else:
            server.environment["DAGSTER_HOME"] = str(server.home / "dagster")
            with server.start_cli("migrate") as command:
                command.communicate()
            stack.enter_context(running(server, "dagster-webserver", port))
            stack.enter_context(running(server, "dagster-daemon", "run"))
        shop.await_current()
        assert "reconcile_shop" in eventually(lambda: schedules(server), "the UI")
        if together:
            shop.catalogs["added"] = fakes.folder()
            shop.save()
            shop.await_current()
