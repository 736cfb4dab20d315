"""The code location and its sensors, evaluated in this process."""

import time
from pathlib import Path
from types import SimpleNamespace

import dagster as dg
import pytest
import yaml
from sqlalchemy import update

from provisa_dagster.definitions import defs
from provisa_dagster.model.syntax.text import Text
from provisa_dagster.orgs.outline import Outline, save_outline, stored_outlines
from provisa_dagster.runs.instance import instance_folder, instance_settings, open_instance
from provisa_dagster.schedules.reconcile import schedule_name
from provisa_dagster.sensors import changes
from provisa_dagster.sensors.housekeeping import Housekeeper
from provisa_dagster.store.deliveries import open_deliveries
from provisa_dagster.store.pulses import beat
from provisa_dagster.store.schema import pulses
from provisa_dagster.store.store import Store
from tests.serving.server import eventually, save
from tests.serving.tenant import Tenant

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def store():
    with Store.open() as opened:
        yield opened


@pytest.fixture
def instance(store):
    with open_instance(store) as opened:
        yield opened


@pytest.fixture
def listing(tmp_path, monkeypatch):
    path = tmp_path / "orgs.json"
    monkeypatch.setenv("PROVISA_DAGSTER_ORGS", str(path))
    return lambda *orgs: save(path, {"orgs": [{"id": o, "model": f"{o}.json"} for o in orgs]})


@pytest.fixture
def shop(tmp_path, listing, fakes):
    listing("shop")
    return Tenant(tmp_path, "shop", {"main": fakes.marquez(), "docs": fakes.folder()})


@pytest.fixture
def parsed(monkeypatch):
    """The top-level keys of every file that is parsed from here on."""
    keys, parse = set(), Text.parse

    def spy(text):
        keys.update(data := parse(text))
        return data

    monkeypatch.setattr(Text, "parse", spy)
    return keys


def tick(definitions, instance):
    context = dg.build_sensor_context(instance=instance, definitions=definitions)
    return definitions.resolve_sensor_def("model_changes").evaluate_tick(context).run_requests


def changes_in(requests):
    return [each for each in requests if each.tags["provisa/trigger"] == "change"]


def reconcile(definitions, instance, org):
    repository = definitions.get_repository_def()
    context = dg.build_schedule_context(instance=instance, repository_def=repository)
    return repository.get_schedule_def(schedule_name(org)).evaluate_tick(context).run_requests


def add_run(instance, status, tags=None, **rest):
    run = dg.DagsterRun("publish", status=status, tags=tags, **rest)
    return instance.add_run(run).run_id


def test_a_fresh_checkout_shows_the_example_at_once():
    definitions = defs()
    dg.Definitions.validate_loadable(definitions)
    keys = {key.to_user_string() for key in definitions.resolve_all_asset_keys()}
    assert keys == {"governed_snapshot", "catalog/company", "catalog/finance"}
    sensors = [each.name for each in definitions.sensors]
    assert sensors == ["model_changes", "housekeeping", "profile_purge", "quality_results"]
    assert [each.name for each in definitions.schedules] == ["reconcile_shop"]


def test_later_loads_and_idle_ticks_parse_no_model(shop, instance, parsed, monkeypatch):
    assert eventually(lambda: tick(defs(), instance), "the first run")
    assert "tables" in parsed
    parsed.clear()
    monkeypatch.setattr(changes, "_TICK_SECONDS", 1)
    tick(defs(), instance)
    assert parsed == {"orgs"}


def test_a_change_outranks_the_ui_which_outranks_a_reconcile(shop, instance):
    definitions = defs()
    (first,) = eventually(lambda: tick(definitions, instance), "the first run")
    shop.describe("Edited.")
    (change,) = eventually(lambda: changes_in(tick(definitions, instance)), "the edit's run")
    (scheduled,) = reconcile(definitions, instance, "shop")
    priorities = [int(each.tags["dagster/priority"]) for each in (change, first, scheduled)]
    assert priorities == [1, 0, -2]
    assert set(change.asset_selection) == set(scheduled.asset_selection)
    assert len(change.asset_selection) == 3
    add_run(instance, dg.DagsterRunStatus.STARTED, scheduled.tags)
    assert not reconcile(definitions, instance, "shop")


@pytest.mark.parametrize(("trigger", "overtaken"), [("change", False), ("retry", True)])
def test_a_change_shares_a_queued_run_unless_that_is_a_retry(
    shop, instance, monkeypatch, trigger, overtaken
):
    queued = dg.DagsterRun(
        "publish", tags={"dagster/partition": "shop", "provisa/trigger": trigger}
    )
    queued = SimpleNamespace(**queued._asdict() | {"status": dg.DagsterRunStatus.QUEUED})
    monkeypatch.setattr(instance, "get_runs", lambda _: [queued])
    monkeypatch.setattr(changes, "_TICK_SECONDS", 0.5)
    definitions, requests = defs(), []

    def taken():
        requests.extend(tick(definitions, instance))
        with Store.open() as opened:
            return open_deliveries(opened)

    eventually(taken, "the first record")
    assert bool(requests + tick(definitions, instance)) is overtaken


def test_a_broken_org_a_bad_cron_and_odd_ids_take_nothing_else_down(store, listing, tmp_path):
    orgs = ("a-b", "a.b", "a_b", "bad-cron", "bad-zone", "broken")
    listing(*orgs)
    for org in orgs[:3]:
        save_outline(store, Outline(org, {"sales & more": "files"}, "0 * * * *"))
    save_outline(store, Outline("bad-cron", {}, "61 * * * *"))
    save_outline(store, Outline("bad-zone", {}, "0 * * * *", "Mars/Olympus"))
    save_outline(store, Outline("broken", problem="It does not parse."))
    for _ in range(2):
        definitions = defs()
        dg.Definitions.validate_loadable(definitions)
        assert len({each.name for each in definitions.schedules}) == 3
        partitions = definitions.resolve_job_def("publish").partitions_def
        assert set(partitions.get_partition_keys()) == set(orgs)
        (tmp_path / "orgs.json").write_text("orgs: [")


def test_the_sensor_loads_with_no_org_at_all(listing):
    listing()
    dg.Definitions.validate_loadable(defs())


def test_an_org_that_is_not_loaded_yet_gets_no_request(shop, listing, instance, store, fakes):
    definitions = defs()
    Tenant(shop.file.parent, "new", {"other": fakes.folder()})
    listing("shop", "new")
    requests = []

    def outlined():
        requests.extend(tick(definitions, instance))
        return "new" in stored_outlines(store) and requests

    eventually(outlined, "the new org's outline")
    assert {each.partition_key for each in requests} == {"shop"}
    assert "new" in {each.partition_key for each in tick(defs(), instance)}


def test_housekeeping_fails_only_our_runs_that_stay_silent(instance, store):
    dead, alive, back, theirs = (add_run(instance, dg.DagsterRunStatus.STARTED) for _ in range(4))
    for run in (dead, back):
        beat(store, run)
    store.run(lambda connection: connection.execute(update(pulses).values(at=time.time() - 600)))
    beat(store, alive)
    keeper = Housekeeper()
    assert keeper.fail_dead_runs(instance, store) == 0
    beat(store, back)
    assert keeper.fail_dead_runs(instance, store) == 1
    failed = [instance.get_run_by_id(run).is_failure for run in (dead, alive, back, theirs)]
    assert failed == [True, False, False, False]


def test_housekeeping_deletes_our_old_runs_with_their_files(instance, store):
    old, recent, theirs = (add_run(instance, dg.DagsterRunStatus.SUCCESS) for _ in range(3))
    instance.report_engine_event("An event.", instance.get_run_by_id(old))
    beat(store, old)
    store.run(lambda connection: connection.execute(update(pulses).values(at=0)))
    beat(store, recent)
    assert list(instance_folder().rglob(f"{old}*"))
    assert Housekeeper().prune(instance, store) == 1
    assert {run.run_id for run in instance.get_runs()} == {recent, theirs}
    assert not list(instance_folder().rglob(f"{old}*"))


def test_every_instance_file_says_the_same(monkeypatch):
    def read(name):
        return yaml.safe_load((CHECKOUT / name).read_text())

    assert read("dagster.yaml") == instance_settings()
    assert instance_settings()["telemetry"] == {"enabled": False}
    chart = read("deploy/helm-values.yaml")
    assert chart["telemetry"] == {"enabled": False}
    queue = chart["dagsterDaemon"]["runCoordinator"]["config"]["queuedRunCoordinator"]
    limits = instance_settings()["concurrency"]["runs"]["tag_concurrency_limits"]
    assert queue["tagConcurrencyLimits"] == limits
    monkeypatch.setenv("PROVISA_DAGSTER_DATABASE_URL", "postgresql://db.invalid/provisa")
    assert read("deploy/dagster.yaml") == instance_settings()
