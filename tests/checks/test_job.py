"""What follows from a job: the catalog, the webhook, the command's output, and its turn."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

from provisa_dagster.cli.main import main
from provisa_dagster.harvest.checks.coverage import coverage_of
from provisa_dagster.harvest.checks.turn import DELETED
from provisa_dagster.store.checks.results import CheckResults
from provisa_dagster.store.harvest.snapshots import Snapshots
from provisa_dagster.store.quality.results import latest_results
from provisa_dagster.transport.failures import Halted, Unavailable
from tests.checks.shop import InDelta, Shop
from tests.quality.site import Site
from tests.servers.harness import harness_of
from tests.servers.postgres import free_port
from tests.serving.server import eventually

ROWS = "SELECT n AS id, 'Oslo' AS city, now() AS at FROM generate_series(1, 10) AS n"
ARTIFACTS = Path(__file__).parents[1] / "connectors" / "dbt" / "artifacts"


def test_results_reach_the_catalog_without_a_literal_or_a_withheld_name(shop, tmp_path):
    for name in ("t0", "payroll", "unmodelled"):
        shop.put(name, ROWS)
    on_t0 = {"table": "t0", "columns": "id"}
    shop.checks["tests"] = [
        on_t0 | {"kind": "unique"},
        on_t0 | {"kind": "accepted_values", "columns": "city", "values": ["Tromsø"]},
        on_t0 | {"kind": "relationships", "to": "payroll", "to_columns": "id"},
        on_t0 | {"kind": "relationships", "to": "unmodelled", "to_columns": "id"},
        on_t0 | {"kind": "not_null", "columns": ["id", "at"]},
        on_t0 | {"kind": "not_null", "table": "payroll"},
    ]
    (tmp_path / "site").mkdir()
    with harness_of("openmetadata").fake() as fake:
        site = Site(tmp_path / "site", fake)
        shop.approve("t0", "id", "city")
        shop.approve("payroll", {"name": "id", "visible_to": ["auditor"]})
        site.model["tables"] = shop.model["tables"]
        shop.model["default_org_id"] = site.org_id

        def published():
            with site.store() as shop.store:
                shop.run("test")
            site.publish()
            site.push()
            return site.assertions()

        held = published()
        assert sorted(run.passed for each in held for run in each.runs) == [False, True]
        for hidden in ("Troms", "Oslo", "payroll", "unmodelled"):
            assert hidden not in repr(held)

        del shop.checks["tests"][1]
        (left,) = published()
        assert [run.passed for run in left.runs] == [True, True]


def test_the_webhook_hears_each_change_once(shop, receiver):
    shop.put("t", ROWS)
    shop.model["metadata_export"] = {"webhook_url": receiver.url}
    shop.checks["tests"] = [
        {"table": "t", "kind": "accepted_values", "columns": "city", "values": ["Oslo"]}
    ]
    shop.checks["freshness"] = [{"table": "t", "column": "at", "within": "1 hour"}]

    def heard():
        before = len(receiver.events)
        shop.run("test", "profile", "freshness")
        return receiver.events[before:]

    assert heard() == []
    shop.source.run("DELETE FROM t WHERE id > 4; UPDATE t SET city = 'Bodø', at = '2001-02-03'")
    assert heard() == ["check.failed", "profile.anomaly", "table.stale"]
    assert "the rows fell from 10 to 4" in receiver.taken[1]["text"]
    assert heard() == []

    shop.put("t", ROWS)
    receiver.status = 400
    assert heard() == []
    receiver.status = 200
    assert heard() == ["check.recovered"] * 2

    shop.source.run("ALTER TABLE t DROP city")
    assert heard() == ["check.error"] * 2
    for value in ("Oslo", "Bod", "2001"):
        assert value not in json.dumps(receiver.taken)


def test_dbts_results_are_taken_in_by_an_extraction(tmp_path, store):
    shop = Shop(tmp_path, store, InDelta(tmp_path))
    target = shutil.copytree(ARTIFACTS, tmp_path / "target")
    shop.model["connections"] = [{"id": "db", "kind": "dbt", "path": str(target)}]
    shop.run("extract")
    stored = CheckResults(store, shop.org, "db").latest()
    assert {each.status for each in stored} >= {"pass", "fail"}
    assert latest_results(store, shop.org) == {}

    failed = next(each for each in stored if each.status == "fail" and each.columns)
    source, schema, table = failed.table.split(".")
    shop.model["sources"].append({"id": source, "type": "duckdb"})
    shop.approve(table, *failed.columns, source_id=source, schema=schema)
    shop.run("extract")
    offered = {each.check_id: each for each in latest_results(store, shop.org).values()}
    assert (offered[failed.id].status, offered[failed.id].at.date()) == ("fail", failed.at.date())

    shutil.copy(target / "run_results_after_docs.json", target / "run_results.json")
    shop.run("extract", "test")
    assert CheckResults(store, shop.org, "db").latest() == stored
    extraction = Snapshots(store, shop.org, "db").read().extraction
    tested = coverage_of(shop.save().load().settings.connections["db"], extraction).tested
    assert failed.columns[0] in next(v for k, v in tested.items() if k.name == table)


def test_a_source_out_of_reach_keeps_the_last_results(shop):
    shop.source.run("CREATE TABLE t (id int PRIMARY KEY)")
    ran = shop.run("test")["keys"].results
    shop.connection["url"] = f"postgresql://u@127.0.0.1:{free_port()}/d"
    with pytest.raises(Unavailable):
        shop.run("test")
    assert {e.id for e in CheckResults(shop.store, shop.org, "db").latest()} == {e.id for e in ran}


def test_a_second_job_waits_for_the_first(shop):
    shop.put("t", ROWS)
    first, second, waits = shop.job(), shop.job(), Event()

    def extract():
        with second.turn(lambda _: waits.set()):
            return second.extract().head.number

    with ThreadPoolExecutor() as pool:
        with first.turn(print):
            later = pool.submit(extract)
            assert waits.wait(30)
            assert first.extract().head.number == 1
        assert later.result() == 2


def test_deleting_the_connection_stops_its_job_and_saves_nothing(shop):
    shop.put("t", ROWS)
    with ThreadPoolExecutor() as pool, shop.source.stalling_extraction() as is_stuck:
        running = pool.submit(shop.run, "extract", "profile")
        eventually(is_stuck, "the extraction", seconds=30)
        shop.model["connections"] = []
        shop.save()
    with pytest.raises(Halted, match=DELETED):
        running.result()
    assert Snapshots(shop.store, shop.org, "db").read() is None


def test_the_command(shop, capfd):
    shop.put("t", ROWS)
    shop.approve("t", "id")
    shop.checks["tests"] = [{"table": "t", "kind": "unique", "columns": "city"}]
    shop.checks["keys"] = [{"table": "t", "primary": "id", "unique": ["gone"]}]
    shop.save()
    command = ["harvest", "check", str(shop.file)]
    assert main(command) == 1
    assert capfd.readouterr().out.splitlines() == [
        "keys: 2 passed",
        "  not tested: db.public.t: declared unique key (gone): "
        "one of its columns is not in the source",
        "tests: 1 failed",
        "  FAIL  db.public.t: unique on city: repeated values: 1",
        "anomalies: 1 passed",
        "freshness: none",
    ]
    assert main([*command, "--task", "profile", "--json"]) == 0
    (profile,) = json.loads(capfd.readouterr().out)["profiles"]
    assert profile["ranges"] == {"id": {"minimum": 1, "maximum": 10, "mean": 5.5}}
