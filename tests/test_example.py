"""The example shop and the starter model, judged by what they publish."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml

from provisa_dagster.orgs.effective import load_org
from provisa_dagster.orgs.listing import read_orgs
from provisa_dagster.orgs.org import Org
from provisa_dagster.publish.preview import preview
from provisa_dagster.publish.run import publish
from provisa_dagster.store.store import Store
from tests.publishing import succeeded, warnings_of
from tests.servers.files.folder import files_in

CHECKOUT = Path(__file__).parents[1]
DAILY = "__derived__.views.view_daily_revenue"


@pytest.fixture
def store(tmp_path):
    with Store.open(f"sqlite:///{tmp_path / 'store.db'}") as store:
        yield store


@pytest.fixture
def shop(tmp_path):
    ignored = shutil.ignore_patterns("published")
    return shutil.copytree(CHECKOUT / "examples", tmp_path / "examples", ignore=ignored)


@pytest.fixture
def published(shop, store):
    assert not warnings_of(succeeded(publish(read_orgs(shop / "orgs.yaml")["shop"], store)))
    return {name: Folder(shop / "published" / name / "shop") for name in ("company", "finance")}


class Folder:
    def __init__(self, path):
        self.files = files_in(path)
        self.snapshot = json.loads(self.files["snapshot.json"])
        self.text = b"".join(self.files.values()).decode()

    def values(self, section, key):
        return {entry[key] for entry in self.snapshot[section]}

    def contract(self, table):
        (content,) = (self.files[name] for name in self.files if name.endswith(f"/{table}.yaml"))
        return yaml.safe_load(content)

    def columns(self, table):
        return {each["name"]: each for each in self.contract(table)["schema"][0]["properties"]}


def test_the_company_catalog_shows_each_kind_of_thing(published):
    company = published["company"]
    assert company.values("products", "id") == {"customer-orders", "assortment", "revenue"}
    assert company.values("tables", "kind") == {"table", "view", "materialized_view"}
    assert company.values("relationships", "kind") == {"direct", "junction"}
    assert company.values("terms", "role") == {"class", "property", "concept"}
    assert company.values("checks", "type") == {"row_count", "missing", "invalid"}
    rules = {rule for rule in company.values("signals", "rule_id") if rule.startswith("rls:")}
    assert rules == {
        "rls:provisa://shop/sales/tables/orders:support_agent",
        "rls:provisa://shop/finance:accountant",
        "rls:provisa://shop/tags/regional:employee",
    }
    edges = {(e["source"]["column"], e["target"]["column"]) for e in company.snapshot["lineage"]}
    assert {("amount", "takings"), ("unit_price", "net_revenue"), ("day", "month")} <= edges
    assert "masked" in company.columns("storefront.public.customers")["email"]["tags"]
    assert "units" in company.columns("warehouse-events.default.stock_movements")
    assert company.contract("storefront.public.orders")["slaProperties"][0]["value"] == 300


def test_finance_sees_further_into_fewer_domains(published):
    company, finance = published["company"], published["finance"]
    assert finance.values("products", "id") == {"revenue"}
    assert finance.values("tables", "domain") == {"finance"}
    for only_finance in ("payer_iban", "chargeback_note", "gross_margin", "gross margin"):
        assert only_finance in finance.text
        assert only_finance not in company.text


def test_what_is_withheld_is_in_neither_folder(shop, published):
    model = "".join(path.read_text() for path in (shop / "model").iterdir())
    for withheld in (
        "date_of_birth", "door_code", "fraud_score", "purchase_cost", "etl_batch", "loyalty_points",
        "abandoned_carts", "interim-controller", "REDACTED", "[^@]", "current_setting", "90 days",
        "internal.example.com", "STOREFRONT_PASSWORD", "SELECT",
    ):  # fmt: skip
        assert withheld in model
        assert all(withheld not in folder.text for folder in published.values()), withheld


def test_the_marquez_settings_replace_the_folders(shop, monkeypatch):
    monkeypatch.delenv("MARQUEZ_URL", raising=False)
    org = Org(model=str(shop / "provisa.yaml"), settings=str(shop / "marquez.yaml"))
    (planned,) = preview(load_org(org), None).targets
    assert planned.target.provider.address == "http://localhost:5000"
    assert DAILY in {step.asset for step in planned.steps}


@pytest.fixture
def starter(tmp_path):
    return Path(
        shutil.copy(CHECKOUT / "provisa_dagster/cli/starter.yaml", tmp_path / "provisa.yaml")
    )


def test_the_starter_publishes_beside_itself(starter, store):
    assert not warnings_of(succeeded(publish(Org(model=str(starter)), store)))
    folder = Folder(starter.parent / "published/acme")
    columns = folder.columns("crm.public.customers")
    assert list(columns) == ["id", "email"]
    assert columns["email"]["tags"] == ["masked"]
    assert "date_of_birth" not in folder.text


def test_the_starters_real_catalog_needs_only_uncommenting(starter):
    starter.write_text(re.sub(r"(?m)^( +)# (?=- |  )", r"\1", starter.read_text()))
    planned = preview(load_org(Org(model=str(starter))), None).targets
    assert [(each.target.id, bool(each.steps)) for each in planned] == [
        ("folder", True),
        ("marquez", True),
    ]
