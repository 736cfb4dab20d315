"""An org for a test: a small model in a file, and a catalog per target."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.publishing import Publisher
from tests.servers.harness import harness_of
from tests.servers.view import Place
from tests.serving.server import eventually, save

NEVER = "0 0 29 2 *"
READER = "catalog_reader"


def small_model(tables=4):
    def table(name):
        columns = [
            {"name": column, "data_type": "text", "visible_to": [READER]}
            for column in ("id", "city", "phone")
        ]
        where = {"source_id": "db", "schema": "public", "table": name, "domain_id": "sales"}
        return where | {"product_id": "all", "description": "As at first.", "columns": columns}

    return {
        "sources": [{"id": "db", "type": "postgresql", "host": "db.invalid", "database": "shop"}],
        "domains": [{"id": "sales"}],
        "roles": [
            {"id": READER, "domain_access": ["*"]},
            {"id": "auditor", "domain_access": ["*"]},
        ],
        "data_products": [{"id": "all", "name": "All", "domain_id": "sales"}],
        "tables": [table(f"t{number}") for number in range(tables)],
    }


def held(settings, org):
    """The tables that a catalog shows, without the ids that it gave them."""
    view = harness_of(settings["catalogs"][0]["provider"]).view(Place(settings, org))
    with closing(view):
        return {table.name: replace(table, id=None) for table in view.tables()}


class Tenant:
    """Edit `model`, `export` or `catalogs`, then `save`. `catalogs` holds started fakes by id."""

    def __init__(self, folder, org, catalogs, *, tables=4, **export):
        self.org = org
        self.catalogs = catalogs
        self.model = small_model(tables)
        self.export = {"enabled": True, "reconcile_cron": NEVER, **export}
        self.catalog_settings = {}
        self.file = folder / f"{org}.json"
        self.save()

    def document(self):
        catalogs = [
            fake.settings()["catalogs"][0] | {"id": name} | self.catalog_settings
            for name, fake in self.catalogs.items()
        ]
        targets = [{"catalog": name, "role": READER} for name in self.catalogs]
        export = self.export | {"targets": targets}
        return self.model | {"catalogs": catalogs, "metadata_export": export}

    def save(self):
        save(self.file, self.document())

    def describe(self, text):
        for table in self.model["tables"]:
            table["description"] = text
        self.save()

    def holds(self, catalog):
        return held(self.catalogs[catalog].settings(), self.org)

    def should_hold(self, catalog):
        """What a first publish of the model, as it is now, leaves in an empty catalog."""
        with type(self.catalogs[catalog])() as empty, TemporaryDirectory() as folder:
            Publisher(Path(folder), self.model, empty.settings(), self.org).publish()
            tables = held(empty.settings(), self.org)
        assert tables
        return tables

    def await_current(self, *catalogs):
        for catalog in catalogs or self.catalogs:
            wanted = self.should_hold(catalog)
            eventually(
                lambda catalog=catalog, wanted=wanted: self.holds(catalog) == wanted,
                f"{catalog} to equal the model of {self.org}",
            )
