"""The real Marquez over a throw-away PostgreSQL."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import httpx

from tests.servers import postgres
from tests.servers.harness import NotAvailable, settings_for
from tests.servers.view import observer

ARTIFACT = "io.github.marquezproject:marquez-api:0.51.1"
_START_SECONDS = 240


def _jar_folder():
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    servers = os.environ.get("PROVISA_TEST_SERVERS") or user_cache / "provisa-dagster" / "servers"
    return Path(servers).resolve() / "marquez" / "lib"


def obtain():
    postgres.binaries()
    if not shutil.which("java"):
        raise NotAvailable("Marquez needs Java 17 or later, and `java` is not on the PATH")
    jars = _jar_folder()
    if not any(jars.glob("*.jar")) and (refusal := _ask_maven(jars)):
        raise NotAvailable(f"{refusal}; put Marquez's jars in {jars} to use them instead")
    return jars


@cache
def _ask_maven(jars):
    """Why the maker's jar, which holds all it needs, could not be fetched; None if it was."""
    if not shutil.which("mvn"):
        return "`mvn` is not on the PATH"
    copy = ["dependency:copy", f"-Dartifact={ARTIFACT}", f"-DoutputDirectory={jars}"]
    with tempfile.TemporaryDirectory() as no_project:
        done = subprocess.run(
            ["mvn", "--batch-mode", "--quiet", *copy],
            cwd=no_project,
            capture_output=True,
            text=True,
        )
    if done.returncode == 0:
        return None
    errors = [line for line in done.stdout.splitlines() if "ERROR" in line] or [done.stderr]
    return f"Maven could not fetch {ARTIFACT}: {errors[0]}"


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
