"""Reporting results by the command and by the API."""

import json
from pathlib import Path

import pytest
import yaml

from provisa_dagster.quality.results_file import parse_results
from provisa_dagster.store.quality.results import latest_results
from tests.api.conftest import api, cli, fakes, marquez, shop  # noqa: F401
from tests.quality.site import T0, Site, at, result

# ruff: noqa: F811
CHECKS = "/admin/quality/checks"


def test_report_then_push_then_forget_on_the_command_line(cli, tmp_path, fake):
    site = Site(tmp_path, fake)
    model = site.org().model
    results = [result(0, "fail"), result(check_id="lost", table="nowhere")]
    Path("results.json").write_text(json.dumps({"results": results}))
    first = cli("quality", "report", model, "results.json", "--org=acme")
    assert (first.status, first.out) == (0, "Stored 2 results.\n")
    assert "nowhere.city: the model has no such table" in first.err
    assert (
        "2 had been reported" in cli("quality", "report", model, "results.json", "--org=acme").out
    )

    assert cli("publish", model, "--org=acme").status == 0
    fake.faults.down = True
    failed = cli("quality", "push", model, "--org=acme")
    assert failed.status == 1 and "1 kept for the next push" in failed.out
    fake.heal()
    pushed = cli("quality", "push", model, "--org=acme", "--json")
    assert (pushed.status, json.loads(pushed.out)["targets"][0]["delivered"]) == (0, 1)
    assert site.runs() == [(at(0), False)]

    assert "Did you mean 'lost'" in cli("quality", "forget", model, "lots", "--org=acme").err
    assert cli("quality", "forget", model, "lost", "--org=acme").status == 0
    assert "no match" not in cli("quality", "push", model, "--org=acme").out


def test_each_fault_of_a_file_is_named_with_its_line_and_nothing_is_stored(cli, shop):
    faulty = [
        result(status="Timbuktu"),
        result(at="yesterday", link="javascript:alert(1)"),
        result(at="2999-01-01", metric_value="Timbuktu"),
        {"table": T0},
        "text",
    ]
    Path("r.yaml").write_text(yaml.safe_dump({"results": [result(), *faulty]}))
    refusal = cli("quality", "report", str(shop.file), "r.yaml")
    assert refusal.status == 2 and "Timbuktu" not in refusal.err
    for expected in (
        "r.yaml:14: results[1].status: must be 'pass', 'warn' or 'fail'",
        "results[2].at: must be a time such as",
        "results[2].link: must be an http or https URL",
        "results[3].at: must be the time of the run",
        "results[3].metric_value",
        "results[4].check_id: is required",
        "results[5]: must be a mapping",
    ):
        assert expected in refusal.err
    Path("r.yaml").write_text(yaml.safe_dump({"results": [result()]}))
    assert "Stored 1 result." in cli("quality", "report", str(shop.file), "r.yaml").out


@pytest.mark.parametrize("content", [b"", b"[]", b'{"results": {}}', b'{"results": [', b"\xff\x00"])
def test_a_file_of_another_shape_is_refused(cli, shop, content):
    Path("r.json").write_bytes(content)
    refusal = cli("quality", "report", str(shop.file), "r.json")
    assert refusal.status == 2 and "r.json" in refusal.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["r.json", "stdin"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, name):
    written = result(
        status="FAIL", at="2025-03-01T07:00:00+01:00", column=None, link="", check_id=7
    )
    text = json.dumps({"results": [written | {"metric_value": 1.5}]}, indent="\t")
    (read,) = parse_results(name, text.replace("\n", "\r\n").encode(encoding))
    assert (read.check_id, read.status, read.at, read.metric_value) == ("7", "fail", at(0), 1.5)
    assert read.column is read.link is None


def test_a_ci_token_can_report_and_do_nothing_else(api, shop):
    api.sign_in("shop", ["quality_report"])
    body = {
        "results": [
            result(table="t0", column="CITY", samples=["x"]),
            result(1, kind="min", metric_value=5),
        ]
    }
    assert api.call("POST", "/quality/results", body) == {
        "stored": 2,
        "repeated": 0,
        "unmatched": [],
    }
    assert api.call("POST", "/quality/results", body)["repeated"] == 2
    (latest,) = latest_results(api.store, "shop").values()
    assert (latest.at, latest.metric_value) == (at(1), None)
    faulty = {"results": [result(2), result(3, status="maybe")]}
    assert list(api.refused("POST", "/quality/results", faulty)) == ["results[1].status"]
    assert list(latest_results(api.store, "shop").values()) == [latest]
    for path in (CHECKS, "/admin/metadata-export", "/data-products/all"):
        api.call("GET", path, status=403)

    shop.model["tables"][0]["domain_id"] = "secret-plans"
    shop.save()
    assert "secret-plans" not in str(api.call("POST", "/quality/results", body, status=503))
    api.sign_in("shop", ["data_product_read"])
    api.call("POST", "/quality/results", body, status=403)


def test_an_admin_lists_the_checks_with_failures_first_and_forgets_one(api):
    results = [result(check_id="a"), result(check_id="b/c", status="fail", table="t0")]
    api.call("POST", "/quality/results", {"results": results})
    listed = api.get(CHECKS, limit=1)
    assert (listed["total"], listed["checks"][0]["check_id"]) == (2, "b/c")
    assert listed["checks"][0]["table"] == T0
    api.call("DELETE", CHECKS, params={"check_id": "b/c"})
    api.call("DELETE", CHECKS, params={"check_id": "b/c"}, status=404)
    assert [each["check_id"] for each in api.get(CHECKS)["checks"]] == ["a"]
