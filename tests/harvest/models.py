"""A model that is promoted into, and what it publishes."""

from datetime import date
from pathlib import Path

import yaml

from provisa_dagster.harvest.promotion.approving import Decision
from provisa_dagster.harvest.promotion.promoting import Harvest
from provisa_dagster.harvest.promotion.steps import approve_in, promote_into
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.org import Org
from provisa_dagster.snapshot.build import build_snapshot
from provisa_dagster.sources.database.editing import edit_model, import_model
from provisa_dagster.sources.open import open_source

BY_HAND = """\
# Ours.
sources: [{id: crm, type: postgresql}]
domains:
  - id: sales  # the first
roles:
  - {id: reader, domain_access: ["*"]}
  - {id: clerk, domain_access: [sales]}
data_products:
  - {id: base, name: Base, domain_id: sales}
tables:
  - source_id: crm
    schema: public
    table: leads
    domain_id: sales
    product_id: base
    columns:
      - {name: id, data_type: INTEGER, visible_to: ["*"]}  # upper case on purpose
      - {name: score, scope: restricted, visible_to: []}
  - source_id: __derived__
    table: hot
    domain_id: sales
    product_id: base
    view_sql: SELECT id FROM leads
    columns: [{name: id, visible_to: ["*"]}]
"""


class Governed:
    def __init__(self, folder, kept_in="folder"):
        self.folder = folder / "model"
        self.folder.mkdir()
        self.file, self.shard = self.folder / "provisa.yaml", self.folder / "harvested" / "db.yaml"
        self.file.write_text(BY_HAND)
        self.location = str(self.file if kept_in == "file" else self.folder)
        if kept_in == "database":
            document = open_source(self.location).document()
            self.location = f"sqlite:///{folder / 'model.db'}"
            import_model(document, self.location, None, lambda _: ())

    @property
    def model(self):
        return OrgLoader(Org(self.location)).model()

    def promote(self, extraction, *patterns, source="db", type_="postgresql", **options):
        harvest, loader = Harvest(extraction, source, type_), OrgLoader(Org(self.location))
        return promote_into(loader, harvest, patterns or None, "a test", **options).outcome

    def approve(self, *patterns, roles=("reader",), domain="shop", product="all", withhold=()):
        decision = Decision(patterns or None, roles, domain, product, withhold)
        return approve_in(OrgLoader(Org(self.location)), decision, "a test").outcome

    def edit(self, change):
        """As a person would, in whatever holds the harvested tables."""
        if "://" in self.location:
            edit_model(self.location, None, change)
            return
        path = self.shard if self.shard.exists() else self.file
        data = yaml.safe_load(path.read_text())
        change(data)
        path.write_text(yaml.safe_dump(data, sort_keys=False))

    def snapshot(self, role="reader", **options):
        return build_snapshot(self.model, role, ["*"], today=date(2026, 1, 1), **options).snapshot

    def published(self, role="reader"):
        tables = self.snapshot(role).tables
        return {t.name: [c.name for c in t.columns] for t in tables if t.name.startswith("db")}

    def files(self):
        return {path: path.read_bytes() for path in Path(self.folder).rglob("*") if path.is_file()}


def entry(data, name):
    (table,) = (each for each in data["tables"] if each["table"] == name)
    return table
