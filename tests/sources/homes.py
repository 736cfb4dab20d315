"""Each kind of place that a model can live in. `put` makes it hold some data, valid or not."""

import json
import os
import uuid
from contextlib import contextmanager

from provisa_dagster.model.document import Document
from provisa_dagster.problems import Place
from provisa_dagster.sources.database.connection import Database
from provisa_dagster.sources.database.editing import import_model
from provisa_dagster.sources.database.reading import read_rows
from provisa_dagster.sources.database.versions import migrate
from provisa_dagster.sources.database.writing import enrol, write_rows
from provisa_dagster.sources.file.saving import save
from provisa_dagster.sources.portable import as_read
from tests.servers.model_api import LiveProvisa, WorkspaceService

ORG = "acme"


class FileHome:
    def __init__(self, path):
        self.location, self._path = str(path), path

    def put(self, data):
        save(_plain(data), self._path)


class FolderHome:
    """Shards, named by their folder or `listed` one by one."""

    def __init__(self, path, *, listed):
        self._shards = [path / name for name in ("a.yaml", "b.json", "rest.yaml")]
        self.location = os.pathsep.join(map(str, self._shards)) if listed else str(path)

    def put(self, data):
        self._shards[0].parent.mkdir(exist_ok=True)
        rest = _plain(data)
        tables = rest.pop("tables")
        parts = {"tables": tables[:1]}, {"tables": tables[1:]}, rest
        for part, shard in zip(parts, self._shards, strict=True):
            save(part, shard)


class DatabaseHome:
    def __init__(self, url):
        self.location = url

    def put(self, data, org=ORG):
        with Database(self.location, org).transaction(writing=True, create=True) as connection:
            migrate(connection, "")
            enrol(connection, org)
            write_rows(connection, org, read_rows(connection, org, "")[1], _plain(data))

    def imported(self, data, org=ORG):
        document = Document.of(as_read(_plain(data)), Place("a test"))
        return import_model(document, self.location, org, lambda _: ())[0]

    def sql(self, statement):
        """As any other client would write."""
        with Database(self.location, None).transaction(writing=True) as connection:
            result = connection.exec_driver_sql(statement)
            return result.all() if result.returns_rows else None


class ApiHome:
    def __init__(self, server):
        self.location, self.server = server.location(ORG), server

    def put(self, data):
        self.server.put(ORG, data)


@contextmanager
def home_of(kind, request, folder):
    if kind in ("provisa", "workspace"):
        with LiveProvisa() if kind == "provisa" else WorkspaceService() as server:
            yield ApiHome(server)
    elif kind == "postgres":
        name = f"models_{uuid.uuid4().hex}"
        yield DatabaseHome(request.getfixturevalue("postgres").create_database(name))
    elif kind == "sqlite":
        yield DatabaseHome(f"sqlite:///{folder / 'models.db'}")
    elif kind in ("folder", "list"):
        yield FolderHome(folder / "model", listed=kind == "list")
    else:
        yield FileHome(folder / f"model.{kind}")


def _plain(data):
    return json.loads(json.dumps(data))
