"""An org with one connection, whose tables are in a real PostgreSQL or a real Delta lake."""

from contextlib import closing, contextmanager

import psycopg2

from provisa_dagster.harvest.checks.job import Checked, Job
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.org import Org
from tests.serving.server import save
from tests.serving.tenant import READER, small_model


class InPostgres:
    def __init__(self, database):
        self.run = database.run
        self.settings = {"kind": "postgres", "url": database.url}

    @contextmanager
    def stalling_extraction(self):
        """Yields a function that says whether one is stuck."""
        waiting = "SELECT 1 FROM pg_locks WHERE NOT granted"
        with closing(psycopg2.connect(self.settings["url"])) as opened, opened.cursor() as cursor:
            cursor.execute("LOCK pg_description")
            yield lambda: self.run(waiting)

    def put(self, name, select):
        self.run(f'DROP TABLE IF EXISTS "{name}"; CREATE TABLE "{name}" AS {select}')


class InDelta:
    def __init__(self, folder):
        self._folder = folder
        self.settings = {"kind": "delta", "path": str(folder)}

    def put(self, name, select):
        from deltalake import QueryBuilder, write_deltalake

        rows = QueryBuilder().execute(select).read_all()
        path = self._folder / "public" / name
        write_deltalake(path, rows, mode="overwrite", schema_mode="overwrite")


class Shop:
    """Edit `model`, `connection` or `checks`; `run` saves them first."""

    org = "shop"

    def __init__(self, folder, store, source):
        self.store, self.source, self.put = store, source, source.put
        self.file = folder / "shop.json"
        self.model = small_model(0) | {"default_org_id": self.org}
        self.checks = {}
        self.connection = {"id": "db", **source.settings, "checks": self.checks}
        self.model["connections"] = [self.connection]

    def approve(self, name, *columns, **more):
        """A column is a name, or an entry."""
        entries = [{"name": each} if isinstance(each, str) else each for each in columns]
        table = {"source_id": "db", "schema": "public", "table": name, "domain_id": "sales"}
        table |= {"product_id": "all", "columns": [{"visible_to": [READER]} | e for e in entries]}
        self.model["tables"].append(table | more)
        return self.model["tables"][-1]

    def save(self):
        save(self.file, self.model)
        return OrgLoader(Org(str(self.file)))

    def job(self):
        return Job(self.store, self.save(), "db")

    def run(self, *tasks):
        """Each family that ran, by its name."""
        job = self.job()
        with job.turn(print):
            return {each.family: each for each in job.steps(tasks) if isinstance(each, Checked)}

    def outcomes(self, family, *tasks):
        results = self.run(*tasks)[family].results
        return {each.name: (each.status, each.failures) for each in results}
