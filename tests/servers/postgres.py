"""A real PostgreSQL that lives as long as one `with` block, on a free loopback port."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from tests.servers.harness import NotAvailable

_DEBIAN = Path("/usr/lib/postgresql")
_OPTIONS = ("--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--fsync=off")
_PATIENCE_SECONDS = 120


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def binaries():
    """The folder that holds `initdb`. Debian keeps it off the PATH."""
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    installed = [path.parent for path in _DEBIAN.glob("*/bin/initdb")]
    if not installed:
        raise NotAvailable("PostgreSQL is not installed: `initdb` is not on the PATH")
    return max(installed, key=lambda folder: float(folder.parent.name))


def _account():
    """PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


class Postgres:
    """Its one user is a superuser who needs no password. `stop`, then `start`, plays a restart."""

    user = "provisa"

    def __enter__(self):
        self._binaries, self._account = binaries(), _account()
        self._folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        self.port, self._server = free_port(), None
        try:
            if self._account:
                os.chown(self._folder, self._account["user"], self._account["group"])
            self._run("initdb", "-U", self.user, "-A", "trust", "-E", "UTF8", "--locale=C", "-N")
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            shutil.rmtree(self._folder)

    def url(self, database="postgres"):
        return f"postgresql://{self.user}@127.0.0.1:{self.port}/{database}"

    def create_database(self, name):
        """Makes an empty database, and returns its URL."""
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", self.user, name)
        return self.url(name)

    def start(self):
        # A child rather than a daemon, so that it ends with a test run that is interrupted.
        command, log = ["postgres", "-p", str(self.port), *_OPTIONS], self._folder / "log"
        with log.open("w") as output:
            self._server = self._spawn(*command, output=output)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while "ready to accept connections" not in log.read_text():
            if self._server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"PostgreSQL did not start:\n{log.read_text()}")
            time.sleep(0.05)

    def stop(self):
        """Drops every connection, and keeps the data and the port."""
        if self._server:
            self._server.send_signal(signal.SIGINT)
            self._server.wait(_PATIENCE_SECONDS)

    def _run(self, program, *arguments):
        process = self._spawn(program, *arguments, output=subprocess.PIPE)
        said, _ = process.communicate(timeout=_PATIENCE_SECONDS)
        if process.returncode:
            raise RuntimeError(f"{program} failed:\n{said}")

    def _spawn(self, program, *arguments, output):
        # The developer's own PGHOST or PGOPTIONS must not reach this server or its tools.
        environment = {key: value for key, value in os.environ.items() if not key.startswith("PG")}
        return subprocess.Popen(
            [self._binaries / program, *arguments],
            cwd=self._folder,
            env=environment | {"PGDATA": str(self._folder / "data")},
            stdout=output,
            stderr=subprocess.STDOUT,
            text=True,
            **self._account,
        )
