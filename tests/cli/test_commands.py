import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from provisa_dagster.store.location import home
from tests.conformance.shop import CUSTOMERS, ORDERS, STORES
from tests.servers.harness import ROLE
from tests.servers.openlineage.fake import FakeMarquez

OFFLINE = [
    ["validate", "shop.json"],
    ["snapshot", "shop.json", "--role", ROLE],
    ["explain", "shop.json", "orders", "--catalog", "files"],
    ["plan", "shop.json"],
]


@pytest.fixture
def marquez(shop):
    with FakeMarquez() as fake:
        shop["catalogs"] += fake.settings()["catalogs"]
        shop["metadata_export"]["targets"] += fake.settings()["metadata_export"]["targets"]
        shop.save()
        yield fake


def test_init_then_publish_and_init_never_overwrites(cli):
    assert cli("init").status == 0
    assert cli("publish", "provisa.yaml").out.startswith("ok: ")
    assert list(Path("published").glob("*/snapshot.json"))
    Path("provisa.yaml").write_text("mine")
    assert cli("init").status == 2
    assert Path("provisa.yaml").read_text() == "mine"


@pytest.mark.parametrize("command", OFFLINE, ids=lambda command: command[0])
def test_offline_commands_need_no_dagster_store_credential_or_catalog(shop, marquez, command):
    shop["catalogs"][1]["api_key"] = "${NOT_SET}"
    shop.save()
    program = (
        "import sys; from provisa_dagster.cli.main import main; status = main(sys.argv[1:]); "
        "sys.exit(status or sorted({'dagster', 'sqlalchemy', 'httpx'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", program, *command], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert not home().exists()
    assert not marquez.requests


@pytest.mark.parametrize("command", [*OFFLINE, ["check", "shop.json"], ["publish", "shop.json"]])
def test_bad_input_is_exit_2_with_every_problem_and_nothing_sent(cli, shop, marquez, command):
    shop.table(ORDERS)["domain_id"] = "sails"
    shop.table(STORES)["product_id"] = "nothing"
    shop.save()
    status, out, err = cli(*command)
    assert (status, out) == (2, "")
    assert "sails" in err and "nothing" in err and "shop.json:" in err
    assert not marquez.requests


def test_an_unset_credential_stops_a_publish_before_any_target_unless_left_out(cli, shop, marquez):
    shop["catalogs"][1]["api_key"] = "${NOT_SET}"
    shop.save()
    status, _, err = cli("publish", "shop.json")
    assert status == 2 and "NOT_SET" in err
    assert not Path("out").exists()
    assert cli("publish", "shop.json", "--catalog", "files").status == 0
    assert not marquez.requests


def test_a_partial_publish_is_exit_1_and_names_the_asset_and_its_cause(cli, marquez):
    marquez.faults.refuse_writes = "Our branches."
    status, out, err = cli("publish", "shop.json", "--json")
    report = json.loads(out)
    assert (status, report["ok"]) == (1, False)
    assert [(e["target"], e["asset"]) for e in report["errors"]] == [("openlineage", STORES)]
    assert [target["ok"] for target in report["targets"]] == [True, False]
    assert report["total_published"] == sum(report["published"].values()) > 0
    assert report["run_id"]
    assert f"error: openlineage: {STORES}: HTTP 400: refused by a rule" in err
    assert "Traceback" not in err


def test_check_tells_a_refused_credential_and_exits_1(cli, marquez):
    assert cli("check", "shop.json").status == 0
    marquez.faults.unauthorized = True
    status, out, _ = cli("check", "shop.json")
    assert status == 1
    assert "ok: files" in out and "refused the credential" in out
    assert marquez.secret not in out


def test_snapshot_prints_json_and_warns_when_it_is_empty(cli, shop):
    document = json.loads(cli("snapshot", "shop.json", "--role", ROLE, "--org", "acme").out)
    assert (document["format"], document["org"], len(document["tables"])) == (1, "acme", 4)
    assert "nothing is published" in cli("snapshot", "shop.json", "--role", "platform_admin").err
    assert "Did you mean 'analyst'" in cli("snapshot", "shop.json", "--role", "analist").err


def test_snapshot_links_products_under_public_url_whatever_the_catalogs_say(cli, shop):
    shop["catalogs"][0]["provider"] = "not_installed"
    shop["metadata_export"]["public_url"] = "https://data.example.com/"
    shop.save()
    snapshot = ("snapshot", "shop.json", "--role", ROLE)
    assert "https://data.example.com/data-products?product=" in cli(*snapshot).out

    Path("other.yaml").write_text("metadata_export: {public_url: 'https://other.example.com'}")
    assert "https://other.example.com/data-" in cli(*snapshot, "--settings", "other.yaml").out

    Path("other.yaml").write_text("metadata_export: {public_url: nowhere}")
    status, out, err = cli(*snapshot, "--settings", "other.yaml")
    assert (status, len(json.loads(out)["tables"])) == (0, 4)
    assert "metadata_export.public_url: must be a URL" in err


def test_explain_says_which_rule_decides(cli, shop):
    out = cli("explain", "shop.json", "customers.canary_salary", "--catalog", "files").out
    assert f"{CUSTOMERS}.canary_salary is withheld from files" in out
    assert "visible_to" in out
    assert (
        "Signal masked: restricts support_agent"
        in cli("explain", "shop.json", "customers.email").out
    )


def test_validate_warns_of_prose_that_names_a_withheld_column(cli, shop):
    shop.table(CUSTOMERS)["description"] = "See canary_salary."
    shop.save()
    status, _, err = cli("validate", "shop.json")
    assert status == 0 and f"warning: {CUSTOMERS}" in err


def test_retire_asks_first_and_works_after_the_target_is_removed(cli, shop, monkeypatch):
    cli("publish", "shop.json")
    shop["metadata_export"] = {}
    shop.save()
    monkeypatch.setattr(sys, "stdin", io.StringIO(""))
    assert cli("retire", "shop.json", "--catalog", "files").status == 2
    assert list(Path("out").rglob("*.yaml"))
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    assert cli("retire", "shop.json", "--catalog", "files").status == 0
    assert not list(Path("out").rglob("*.*"))
