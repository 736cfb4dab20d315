"""The harvest job and its schedules, in this process."""

import dagster as dg
import pytest

from provisa_dagster.definitions import defs
from provisa_dagster.orgs.connection_outline import MOST_NAMED_CHECKS
from provisa_dagster.orgs.outline import Outline, outline_of, save_outline, stored_outlines
from provisa_dagster.runs.instance import open_instance
from provisa_dagster.schedules.harvest import harvest_definitions
from tests.serving.server import save

KEY = dg.AssetKey(["harvest", "shop", "db"])


@pytest.fixture
def served(shop, tmp_path, monkeypatch):
    save(tmp_path / "orgs.json", {"orgs": [{"id": shop.org, "model": str(shop.file)}]})
    monkeypatch.setenv("PROVISA_DAGSTER_ORGS", str(tmp_path / "orgs.json"))
    shop.put("t", "SELECT 987654 AS id, now() - interval '2 days' AS at FROM generate_series(1, 2)")
    shop.approve("t", "id")
    shop.checks["tests"] = [{"table": "t", "kind": "unique", "columns": "id"}]
    shop.checks["freshness"] = [{"table": "t", "column": "at", "within": "1d", "severity": "warn"}]
    return shop


def test_results_are_asset_checks_and_counts_are_numbers(served):
    served.save()
    result = defs().resolve_job_def("harvest").execute_in_process()
    checks = [(e.check_name[:14], e.passed) for e in result.get_asset_check_evaluations()]
    assert checks == [
        ("keys", True),
        ("tests", False),
        ("t_unique_on_id", False),
        ("anomalies", True),
        ("freshness", False),
        ("t_freshness_on", False),
    ]
    assert result.get_asset_check_evaluations()[-1].severity is dg.AssetCheckSeverity.WARN
    made = {
        e.asset_key.path[0]: e.materialization for e in result.get_asset_materialization_events()
    }
    assert made["harvest"].metadata["tables"] == dg.MetadataValue.int(1)
    assert made["profile"].metadata["id: null %"] == dg.MetadataValue.float(0.0)
    assert made["profile"].metadata["id: distinct"] == dg.MetadataValue.int(1)
    plotted = result.get_asset_check_evaluations()[3].metadata
    assert plotted["db.public.t: rows"] == dg.MetadataValue.int(2)
    assert plotted["db.public.t.id: null %"] == dg.MetadataValue.float(0.0)
    assert "987654" not in repr(result.all_events)


def test_a_check_that_cannot_run_fails_the_run_after_the_others(served):
    served.checks["tests"][0]["columns"] = "gone"
    served.save()
    result = defs().resolve_job_def("harvest").execute_in_process(raise_on_error=False)
    assert (result.success, len(result.get_asset_check_evaluations())) == (False, 6)
    assert (
        "has no column 'gone'"
        in result.get_step_failure_events()[0].step_failure_data.error.message
    )


def test_a_schedule_selects_its_tasks(served):
    served.connection["schedules"] = [
        {"cron": "0 6 * * *", "timezone": "Europe/Oslo", "tasks": ["profile", "extract"]},
        {"cron": "@hourly", "tasks": ["freshness"]},
    ]
    outline = outline_of(served.org, served.save())
    save_outline(served.store, outline)
    assert stored_outlines(served.store) == {served.org: outline}  # or it would reload for ever
    repository = defs().get_repository_def()

    def selected(name):
        with (
            open_instance(served.store) as instance,
            dg.build_schedule_context(instance, repository_def=repository) as context,
        ):
            (request,) = repository.get_schedule_def(name).evaluate_tick(context).run_requests
        return request.asset_selection, [each.name[:9] for each in request.asset_check_keys]

    assert repository.get_schedule_def("harvest_shop_db_1").execution_timezone == "Europe/Oslo"
    assert selected("harvest_shop_db_1") == ([KEY], ["anomalies"])
    assert selected("harvest_shop_db_2") == ([], ["freshness", "t_freshne"])


def test_odd_names_a_bad_cron_and_many_tests_cost_no_other_org():
    def connection(tests, cron="@daily"):
        return {
            "kind": "postgres",
            "schedules": [{"cron": cron, "timezone": "UTC", "tasks": ["test"]}],
            "families": {"tests": "test"},
            "checks": [{"id": str(n), "label": f"é {n}", "task": "test"} for n in range(tests)],
        }

    outlines = [
        Outline("a-b", connections={"c": connection(MOST_NAMED_CHECKS), "c-d": connection(2)}),
        Outline("a.b", connections={"c": connection(0, "never"), "c_d": connection(0)}),
        Outline("a b é", connections={"c": connection(0)}),
    ]
    definitions = harvest_definitions(outlines)
    dg.Definitions.validate_loadable(definitions)
    assert len(definitions.schedules) == 4
    assert sum(len(each.check_keys) for each in definitions.assets) == 5 + 2
