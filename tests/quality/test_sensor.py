"""When a push is due, and the sensor and the job, in this process."""

from collections import Counter

import dagster as dg
import pytest

from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.listing import ORGS_VARIABLE
from provisa_dagster.orgs.outline import outline_of, save_outline
from provisa_dagster.quality.due import is_due
from provisa_dagster.sensors.quality import push_quality, results_sensor
from provisa_dagster.store.quality.health import Standing
from provisa_dagster.store.store import Store
from tests.quality.site import Site, at, result
from tests.serving.server import save


def tried(last, *, failing_since=None):
    success = None if failing_since else last
    return Standing("org", "catalog", "any", last, success, failing_since, None, 0, False)


@pytest.mark.parametrize(
    ("states", "push", "publish", "due"),
    [
        ([], None, None, False),
        (["waiting"], None, None, True),
        (["waiting"], tried(999), None, True),
        (["delivered"], tried(900), tried(950), False),
        (["withheld"], tried(900), tried(850), False),
        (["withheld"], tried(900), tried(950), True),
        (["unmatched"], tried(900), tried(950, failing_since=950), True),
        (["waiting"], tried(990, failing_since=990), None, False),
        (["waiting"], tried(980, failing_since=980), None, True),
        (["waiting"], tried(900, failing_since=700), None, False),
        (["waiting"], tried(900, failing_since=700), tried(950), True),
        (["refused"], tried(300, failing_since=-9000), None, True),
    ],
)
def test_when_a_push_is_due(states, push, publish, due):
    assert is_due(Counter(states), push, publish, 1000) is due


def test_the_sensor_starts_one_run_for_new_results_and_the_run_delivers_them(
    tmp_path, fake, monkeypatch
):
    site = Site(tmp_path, fake)
    site.store = Store.open
    site.publish()
    save(tmp_path / "orgs.json", {"orgs": [{"id": "acme", "model": str(site.model_file)}]})
    monkeypatch.setenv(ORGS_VARIABLE, str(tmp_path / "orgs.json"))
    with Store.open() as store, dg.DagsterInstance.ephemeral() as instance:
        save_outline(store, outline_of("acme", OrgLoader(site.org())))
        sensor = results_sensor(lambda: store)

        def tick():
            return sensor.evaluate_tick(dg.build_sensor_context(instance=instance)).run_requests

        assert tick() == []
        site.report(result(0, "fail"))
        (request,) = tick()
        queued = instance.add_run(dg.DagsterRun(push_quality.name, tags=request.tags))
        assert tick() == []
        instance.delete_run(queued.run_id)
        push_quality.execute_in_process(request.run_config, instance, tags=request.tags)
        assert tick() == []
    assert site.runs() == [(at(0), False)]
