"""The real Marquez over a throw-away PostgreSQL."""

import json
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.servers import postgres
from tests.servers.artifacts import ask_maven, server_folder
from tests.servers.harness import NotAvailable, settings_for
from tests.servers.view import observer

ARTIFACT = "io.github.marquezproject:marquez-api:0.51.1"
_START_SECONDS = 240


def obtain():
    postgres.binaries()
    if not shutil.which("java"):
        raise NotAvailable("Marquez needs Java 17 or later, and `java` is not on the PATH")
    jars = server_folder("marquez") / "lib"
    if not any(jars.glob("*.jar")) and (refusal := ask_maven(ARTIFACT, jars)):
        raise NotAvailable(f"{refusal}; put Marquez's jars in {jars} to use them instead")
    return jars


def _configuration(port, database):
    def connector(number):
        return {"type": "http", "bindHost": "127.0.0.1", "port": number}

    return {
        "server": {
            "applicationConnectors": [connector(port) | {"httpCompliance": "RFC7230_LEGACY"}],
            "adminConnectors": [connector(0)],
            "requestLog": {"appenders": []},
        },
        "db": {
            "driverClass": "org.postgresql.Driver",
            "url": f"jdbc:postgresql://127.0.0.1:{database.port}/postgres",
            "user": database.user,
            "password": "unused",
        },
        "migrateOnStartup": True,
        "graphql": {"enabled": False},
        "search": {"enabled": False},
        "logging": {"level": "WARN"},
    }


@contextmanager
def real_marquez():
    java = ["java", "-Xmx768m", "-XX:TieredStopAtLevel=1", "-cp", f"{obtain()}/*"]
    with postgres.Postgres() as database, tempfile.TemporaryDirectory() as folder:
        port, log = postgres.free_port(), Path(folder, "marquez.log")
        Path(folder, "marquez.yml").write_text(json.dumps(_configuration(port, database)))
        with log.open("w") as output:
            server = subprocess.Popen(
                [*java, "marquez.MarquezApp", "server", "marquez.yml"],
                cwd=folder,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        try:
            endpoint = f"http://127.0.0.1:{port}"
            _wait_until_ready(server, endpoint, log)
            yield settings_for("openlineage", endpoint=endpoint)
        finally:
            server.kill()  # its data is thrown away, so there is nothing to shut down for
            server.wait()


def _wait_until_ready(server, endpoint, log):
    deadline = time.monotonic() + _START_SECONDS
    with observer(endpoint, trust_env=False) as http:
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if http.get("/api/v1/namespaces").is_success:
                    return
            time.sleep(0.3)
    raise RuntimeError(f"Marquez did not start:\n{log.read_text()[-4000:]}")
