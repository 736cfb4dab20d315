"""A real PostgreSQL that lives as long as one `with` block, on a free loopback port."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.servers.harness import NotAvailable

_DEBIAN = Path("/usr/lib/postgresql")
_OPTIONS = "-c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off"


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
        self.port = free_port()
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
        self._run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-p {self.port} {_OPTIONS}")

    def stop(self):
        """Drops every connection, and keeps the data and the port."""
        if (self._folder / "data" / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-w", "-m", "fast")

    def _run(self, program, *arguments):
        # The developer's own PGHOST or PGOPTIONS must not reach this server or its tools.
        environment = {key: value for key, value in os.environ.items() if not key.startswith("PG")}
        done = subprocess.run(
            [self._binaries / program, *arguments],
            cwd=self._folder,
            env=environment | {"PGDATA": str(self._folder / "data")},
            capture_output=True,
            text=True,
            timeout=120,
            **self._account,
        )
        if done.returncode:
            log = self._folder / "log"
            logged = log.read_text()[-2000:] if log.exists() else ""
            raise RuntimeError(f"{program} failed:\n{done.stderr}{logged}")
