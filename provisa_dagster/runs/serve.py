"""Dagster's code server, daemon and webserver, and our own server, as one command."""

import json
import os
import socket
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import dagster as dg
from dagster._grpc.client import DagsterGrpcClient
from filelock import FileLock, Timeout

from provisa_dagster.orgs.listing import ORGS_VARIABLE, orgs_file, write_orgs
from provisa_dagster.orgs.org import Org
from provisa_dagster.problems import BadInput, OutOfReach
from provisa_dagster.publish.changes import daemon_alive
from provisa_dagster.runs.instance import instance_folder, open_instance
from provisa_dagster.runs.supervisor import Child, Supervisor
from provisa_dagster.store.location import HOME_VARIABLE, home
from provisa_dagster.store.pulses import DAEMON, forget_pulse
from provisa_dagster.store.store import Store, StoreUnavailable
from provisa_dagster.store.tokens import require_token_beyond_loopback

HOST = "127.0.0.1"
LOCATION = "provisa_dagster"


@dataclass(frozen=True)
class Ports:
    api: int
    ui: int
    api_host: str = HOST

    @property
    def api_url(self) -> str:
        host = f"[{self.api_host}]" if ":" in self.api_host else self.api_host
        return f"http://{host}:{self.api}"

    @property
    def ui_url(self) -> str:
        return f"http://{HOST}:{self.ui}"


def serve(
    orgs: Sequence[Org],
    ports: Ports,
    on_ready: Callable[[], None],
    tell: Callable[[str], None],
    api_flags: Sequence[str] = (),
) -> None:
    """Serves `orgs`, or with none the orgs file, until it is told to stop."""
    with Store.open() as store, _alone(), TemporaryDirectory(prefix="provisa-") as scratch:
        require_token_beyond_loopback(store, ports.api_host)
        _require_free(ports)
        open_instance(store).dispose()
        listing = write_orgs(home() / "served-orgs.json", orgs) if orgs else None
        environment = os.environ | {
            **(listing or {ORGS_VARIABLE: str(orgs_file())}),
            HOME_VARIABLE: str(home()),
            "DAGSTER_HOME": str(instance_folder()),
            "DAGSTER_DISABLE_TELEMETRY": "1",
        }
        forget_pulse(store, DAEMON)
        try:
            Supervisor(_children(store, ports, Path(scratch), api_flags), environment, tell).run(
                on_ready
            )
        except ChildProcessError as error:
            raise OutOfReach(f"{error} while starting; its own message is above") from None
        finally:
            with suppress(StoreUnavailable):
                forget_pulse(store, DAEMON)


def _children(store: Store, ports: Ports, scratch: Path, api_flags: Sequence[str]) -> list[Child]:
    """One code server for both the daemon and the webserver, so that a reload reaches both."""
    code, workspace = str(scratch / "code"), scratch / "workspace.yaml"
    server = {"socket": code, "location_name": LOCATION}
    workspace.write_text(json.dumps({"load_from": [{"grpc_server": server}]}))
    location = {"module-name": "provisa_dagster.definitions", "location-name": LOCATION}
    code_server = {"socket": code, "working-directory": scratch, "log-level": "warning"}
    ui = {"host": HOST, "port": ports.ui, "dagster-log-level": "warning"}
    return [
        Child(
            "Dagster's code server",
            _python("dagster", "code-server", "start", **location, **code_server),
            partial(_accepts, socket.AF_UNIX, code),
            first=True,
            works=partial(_has_code, code),
        ),
        Child(
            "Dagster's daemon",
            _python("dagster._daemon", "run", "--log-level=warning", workspace=workspace),
            partial(daemon_alive, store),
        ),
        Child(
            "Dagster's webserver",
            _python("dagster_webserver", workspace=workspace, **ui),
            partial(_accepts, socket.AF_INET, (HOST, ports.ui)),
        ),
        Child(
            "the HTTP server",
            _python(
                "provisa_dagster", "api", "--quiet", *api_flags, host=ports.api_host, port=ports.api
            ),
            partial(_accepts, _family(ports.api_host), (ports.api_host, ports.api)),
        ),
    ]


def _python(module: str, *arguments: str, **options: object) -> list[str]:
    flags = (f"--{name}={value}" for name, value in options.items())
    return [sys.executable, "-m", module, *arguments, *flags]


def _family(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET


def _accepts(family: socket.AddressFamily, address: str | tuple[str, int]) -> bool:
    with socket.socket(family) as probe:
        return probe.connect_ex(address) == 0


def _has_code(path: str) -> bool:
    """The code server is a proxy, which outlives the process behind it and does not replace it."""
    try:
        DagsterGrpcClient(socket=path).get_server_id(timeout=5)
    except dg.DagsterError:
        return False
    return True


def _require_free(ports: Ports) -> None:
    if ports.api == ports.ui:
        raise BadInput("--port and --ui-port must differ")
    for flag, host, port in (("--port", ports.api_host, ports.api), ("--ui-port", HOST, ports.ui)):
        try:
            socket.create_server((host, port), family=_family(host)).close()
        except OSError as error:
            cause = str(error.strerror).partition(" (while")[0]
            raise BadInput(f"cannot listen on {port}: {cause}. Choose another {flag}") from None


@contextmanager
def _alone() -> Iterator[None]:
    """Dagster allows one daemon per instance."""
    lock = FileLock(home() / "serve.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise BadInput(
            f"another `serve` is using {home()}; stop it, or set {HOME_VARIABLE} to another folder"
        ) from None
    try:
        yield
    finally:
        lock.release()
