"""Previews and data products show exactly what a role may read."""

import pytest
import yaml

from provisa_dagster.store.tokens import DATA_PRODUCT_READ
from tests.serving.tenant import READER

TARGET = "/admin/targets/main"
HTML = '<img src=x onerror="alert(1)"> & <b>bold</b>'


@pytest.fixture(autouse=True)
def model(shop):
    """`t3` is the auditor's alone, in a product of its own. `t2` reads `t1`, which reads `t0`."""
    tables = shop.model["tables"]
    shop.model["data_products"].append({"id": "audit/2026", "name": "Audit", "domain_id": "sales"})
    tables[3]["product_id"] = "audit/2026"
    for column in (*tables[3]["columns"], tables[0]["columns"][2]):
        column["visible_to"] = ["auditor"]
    tables[0]["description"] = HTML
    for number in (1, 2):
        del tables[number]["columns"][2]
        tables[number]["view_sql"] = f"SELECT id, upper(city) AS city FROM public.t{number - 1}"
    shop.save()


def test_a_targets_tables_are_paged_and_searched(api):
    assert api.get(f"{TARGET}/snapshot")["counts"]["tables"] == 3
    page = api.get(f"{TARGET}/tables", offset=1, limit=1)
    assert (page["total"], [each["name"] for each in page["tables"]]) == (3, ["db.public.t1"])
    assert api.get(f"{TARGET}/tables", q="BOLD")["total"] == 1
    assert api.get(f"{TARGET}/tables", q="phone")["total"] == 0
    api.call("GET", f"{TARGET}/table?name=db.public.t3", status=404)
    api.call("GET", "/admin/targets/nothing/tables", status=404)


def test_a_tables_lineage_is_followed_both_ways(api):
    def hops(name, way, **more):
        edges = api.get(f"{TARGET}/table", name=f"db.public.{name}", **more)[way]
        cities = (edge for edge in edges if edge["target"]["column"] == "city")
        return [(edge["source"]["table"][-2:], edge["target"]["table"][-2:]) for edge in cities]

    assert hops("t2", "upstream") == [("t1", "t2"), ("t0", "t1")]
    assert hops("t0", "downstream") == [("t0", "t1"), ("t1", "t2")]
    assert hops("t0", "downstream", depth=1) == [("t0", "t1")]
    assert hops("t0", "upstream") == []


def test_a_description_that_holds_html_stays_text(api):
    api.sign_in()
    answer = api.client.get(f"{TARGET}/table?name=db.public.t0")
    assert answer.json()["table"]["description"] == HTML
    contract = api.client.get("/data-products/all/contracts/db.public.t0.yaml")
    assert yaml.safe_load(contract.text)["schema"][0]["description"] == HTML
    refusal = api.client.put("/admin/catalogs/main", json={"domains": [HTML]})
    for each, kind in ((answer, "json"), (contract, "yaml"), (refusal, "json")):
        assert each.headers["Content-Type"] == f"application/{kind}"
        assert each.headers["X-Content-Type-Options"] == "nosniff"


def test_an_unsaved_role_is_previewed_and_not_saved(api):
    draft = {"export": {"targets": [{"catalog": "main", "role": "auditor"}]}}
    (change,) = api.call("POST", "/admin/preview", draft)["targets"]
    widens, narrows = ({e["asset"] for e in change[way]["first"]} for way in ("widens", "narrows"))
    assert widens == {"db.public.t3", "db.public.t0.phone"}
    assert narrows == {f"db.public.{name}" for name in ("t0.id", "t0.city", "t1", "t2")}
    assert all("withheld" in each["message"] for each in change["narrows"]["first"])
    assert api.get("/admin/targets")["targets"][0]["role"] == READER
    assert api.refused("POST", "/admin/preview", {"catalogs": {"main": {"domains": ["none"]}}})


def test_the_plan_has_counts_and_no_bodies(api):
    (plan,) = api.get("/admin/plan", catalog="main", action="add", limit=2)["targets"]
    assert plan["total"] == plan["counts"]["add"] > len(plan["items"]) == 2
    assert "bold" not in api.heard[-1]


def test_a_withheld_product_is_answered_like_a_missing_one(api):
    def fetch(path, role):
        token = api.token(rights=[DATA_PRODUCT_READ], role=role)
        answer = api.client.get(
            f"/data-products/{path}", headers={"Authorization": f"Bearer {token}"}
        )
        return answer.status_code, answer.text

    assert api.client.get("/data-products/all/odps.yaml").status_code == 404
    missing = fetch("nothing/odps.yaml", READER)
    assert missing[0] == 404
    for path in ("", "/odps.yaml", "/contracts/db.public.t3.yaml"):
        assert fetch(f"audit%2F2026{path}", "auditor")[0] == 200
        for role in (READER, None, "no_such_role"):
            assert fetch(f"audit%2F2026{path}", role) == missing
    assert fetch("all/contracts/db.public.t3.yaml", "auditor") == missing
    _, contract = fetch("all/contracts/db.public.t0.yaml", READER)
    assert "city" in contract and "phone" not in contract
    assert len(yaml.safe_load(fetch("all/odps.yaml", READER)[1])["outputPorts"]) == 3


def test_a_broken_model_tells_a_reader_nothing(api, shop):
    api.sign_in(rights=[DATA_PRODUCT_READ])
    shop.model["tables"][3]["domain_id"] = "mergers"
    shop.save()
    api.call("GET", "/data-products/all", status=503)
    assert "mergers" not in api.heard[-1]


def test_public_url_makes_published_links_open_the_product_here(api, marquez):
    api.call("PUT", "/admin/metadata-export", {"public_url": "https://data.example.com/"})
    link = "https://data.example.com/data-products?product=all"
    shown = api.get("/admin/data-products/all")
    assert (shown["product"]["documentation_url"], shown["catalogs"]) == (link, ["main"])
    api.call("GET", "/admin/data-products/audit%2F2026", status=404)
    with api.daemon():
        api.call("POST", "/admin/metadata-export/publish")
    assert link in marquez.received_text()
