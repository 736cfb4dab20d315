"""The real Apache Atlas on BerkeleyDB, with its bundled Kafka and a Solr of one node."""

import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from pathlib import Path

import httpx

from tests.servers.artifacts import ask_maven, server_folder
from tests.servers.harness import NotAvailable, settings_for
from tests.servers.view import observer

ARTIFACT = "org.apache.atlas:atlas-webapp:2.5.0:war"
_PARTS = {
    "webapp/WEB-INF": "the unpacked war",
    "models": "addons/models of Atlas's sources",
    "solr/configset": "distro/src/conf/solr of Atlas's sources",
    "solr/home/solr.xml": "a solr.xml for SolrCloud",
    "solr/lib": "solr-core 8.11 and its dependencies",
    "jdk8/bin/java": "Java 8",
}
_USER = "publisher"
_START_SECONDS = 900
# Left to itself, it logs at DEBUG, which slows every request.
_LOGGING = """<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%level %logger %message%n</pattern></encoder>
  </appender>
  <root level="WARN"><appender-ref ref="out"/></root>
</configuration>"""


def obtain():
    folder = server_folder("atlas")
    war = folder / "webapp"
    if not war.exists():
        if refusal := ask_maven(ARTIFACT, folder):
            raise NotAvailable(f"{refusal}; unpack Atlas's war in {war} to use it instead")
        shutil.unpack_archive(next(folder.glob("*.war")), war, "zip")
    if lacking := [f"{p} ({what})" for p, what in _PARTS.items() if not (folder / p).exists()]:
        raise NotAvailable(f"{folder} lacks {', '.join(lacking)}")
    return folder


def _configure(home, password, port, index_port, zookeeper_port, kafka_port):
    properties = {
        "server.bind.address": "127.0.0.1",
        "rest.address": f"http://127.0.0.1:{port}",
        "enableTLS": "false",
        "graph.storage.backend": "berkeleyje",
        "graph.storage.directory": home / "graph",
        "graph.index.search.backend": "solr",
        "graph.index.search.solr.mode": "cloud",
        "graph.index.search.solr.zookeeper-url": f"127.0.0.1:{index_port}",
        "EntityAuditRepository.impl": "org.apache.atlas.repository.audit.NoopEntityAuditRepository",
        "notification.embedded": "true",
        "kafka.data": home / "kafka",
        "kafka.zookeeper.connect": f"127.0.0.1:{zookeeper_port}",
        "kafka.zookeeper.connection.timeout.ms": 60_000,
        "kafka.bootstrap.servers": f"127.0.0.1:{kafka_port}",
        "kafka.hook.group.id": "atlas",
        "kafka.offsets.topic.replication.factor": 1,
        "authentication.method.kerberos": "false",
        "authentication.method.ldap.type": "none",
        "authentication.method.file": "true",
        "authentication.method.file.filename": home / "users",
        "authorizer.impl": "none",
    }
    lines = (f"atlas.{key}={value}\n" for key, value in properties.items())
    (home / "atlas-application.properties").write_text("".join(lines))
    (home / "logback.xml").write_text(_LOGGING)
    salted = sha256(f"{password}{{{_USER}}}".encode()).hexdigest()
    (home / "users").write_text(f"{_USER}=ADMIN::{salted}\n")


def _free_ports(count):
    with ExitStack() as held:  # all at once, so that they differ
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


@contextmanager
def _java(parts, home, name, arguments, is_ready):
    log = home / f"{name}.out"
    options = ["-Djava.net.preferIPv4Stack=true", f"-Djava.io.tmpdir={home}"]
    options.append("-XX:TieredStopAtLevel=1")
    with log.open("w") as output:
        process = subprocess.Popen(
            [parts / "jdk8/bin/java", *options, *map(str, arguments)],
            cwd=home,
            # If its port is taken, the bundled Kafka runs `lsof` and `kill` on whatever holds it.
            env={"PATH": str(home / "no-commands"), "LC_ALL": "C.UTF-8"},
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        deadline = time.monotonic() + _START_SECONDS
        while not is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{name} did not start:\n{log.read_text()[-4000:]}")
            time.sleep(1)
        yield
    finally:
        process.kill()  # its data is thrown away, so there is nothing to shut down for
        process.wait()


def _is_active(endpoint):
    try:
        with observer(endpoint, trust_env=False, timeout=5) as http:
            return '"ACTIVE"' in http.get("/api/atlas/admin/status").text
    except httpx.TransportError:
        return False


@contextmanager
def real_atlas():
    parts, password = obtain(), secrets.token_hex(12)
    port, index_port, *_ = ports = _free_ports(4)
    endpoint, jars = f"http://127.0.0.1:{port}", parts / "webapp/WEB-INF/lib"
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        _configure(home, password, *ports)
        for model in ("0000-Area0", "2000-RDBMS"):  # loading the others takes minutes
            shutil.copytree(parts / "models" / model, home / "models" / model)
        shutil.copytree(parts / "solr/home", home / "solr")
        solr = ["-Xmx512m", f"-Dsolr.log.dir={home}", "-cp", parts / "solr/lib/*"]
        solr += ["jdk.nashorn.tools.Shell", Path(__file__).with_name("solr.js"), "--"]
        solr += [home / "solr", parts / "solr/configset", index_port]
        # Atlas's own jars come first, since they replace some classes of its dependencies.
        path = [home, jars.with_name("classes"), *sorted(jars.glob("atlas-*.jar")), jars / "*"]
        atlas = [f"-Datlas.{key}={home}" for key in ("home", "conf", "data", "log.dir")]
        atlas += ["-Xmx1536m", "-cp", ":".join(map(str, path)), "org.apache.atlas.Atlas"]
        atlas += ["-app", parts / "webapp", "-port", port]
        with (
            _java(parts, home, "Solr", solr, (home / "solr/ready").exists),
            _java(parts, home, "Atlas", atlas, lambda: _is_active(endpoint)),
        ):
            yield settings_for("atlas", endpoint=endpoint, username=_USER, token=password)
