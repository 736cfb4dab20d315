import json

import dagster as dg
import pytest

from provisa_dagster.orgs.listing import ORGS_VARIABLE
from provisa_dagster.orgs.outline import Outline
from provisa_dagster.readback.classify import is_sensitive
from provisa_dagster.schedules.readback import readback_definitions
from provisa_dagster.store.quality.health import standings
from provisa_dagster.store.readback.classifications import sensitive_columns
from tests.conformance.shop import CUSTOMERS, ORDERS, STORES


def pulled(desk, status=0):
    desk.run("pull", "--classifications", status=status)
    return sensitive_columns(desk.store, desk.org)


def health(desk):
    return standings(desk.store, desk.org)["wide", "pull"]


@pytest.mark.parametrize(
    "name", ["pii", "PII.Sensitive", "Classification.PII", "CONFIDENTIAL", "a.b.Restricted"]
)
def test_these_names_are_sensitive(name):
    assert is_sensitive(name)


@pytest.mark.parametrize(
    "name", ["PII.NonSensitive", "PII.None", "Non-Sensitive", "not pii", "unrestricted", "public"]
)
def test_these_names_are_not(name):
    assert not is_sensitive(name)


def test_a_verdict_follows_the_catalogs_tag_and_is_not_written_back(desk):
    assert pulled(desk) == {}, "our own tag pii, and our signals, are no verdicts"
    desk.wide.tag_column(CUSTOMERS, "email", "PII.Sensitive")
    desk.wide.tag_column(CUSTOMERS, "birth_year", "PII.Sensitive")
    desk.wide.tag_column(CUSTOMERS, "id", "PII.NonSensitive")
    listed = json.loads(desk.run("pull", "--classifications", "--json").out)["columns"]
    assert [(each["column"], each["masked"], each["reason"]) for each in listed] == [
        ("birth_year", False, "catalog_tag"),
        ("email", True, "catalog_tag"),
    ]
    assert [target.changed for target in desk.publish().targets] == [0, 0]
    desk.wide.untag_column(CUSTOMERS, "email", "PII.Sensitive")
    assert pulled(desk) == {CUSTOMERS: {"birth_year"}}


def test_a_tag_that_we_publish_after_accepting_it_does_not_keep_its_verdict_alive(desk):
    desk.wide.tag_column(CUSTOMERS, "birth_year", "PII.Sensitive")
    desk.pull("--accept", "all", "--yes")
    desk.publish()
    assert pulled(desk) == {CUSTOMERS: {"birth_year"}}
    desk.wide.untag_column(CUSTOMERS, "birth_year", "PII.Sensitive")
    assert pulled(desk) == {}


@pytest.mark.parametrize(
    "fault", [{"down": True}, {"unauthorized": True}, {"impostor": True}, {"fail_reads": "tables"}]
)
def test_a_failed_read_removes_no_verdict(desk, fault):
    desk.wide.tag_column(CUSTOMERS, "email", "PII.Sensitive")
    assert pulled(desk) == {CUSTOMERS: {"email"}}
    desk.wide.untag_column(CUSTOMERS, "email", "PII.Sensitive")
    vars(desk.fakes["wide"].faults).update(fault)
    assert pulled(desk, status=1) == {CUSTOMERS: {"email"}}
    assert health(desk).failing
    desk.fakes["wide"].heal()
    assert pulled(desk) == {}
    assert not health(desk).failing


def test_verdicts_go_with_their_table_or_their_catalog(desk):
    for table in (CUSTOMERS, ORDERS, STORES):
        desk.wide.tag_column(table, "id", "Tier.Confidential")
    assert len(pulled(desk)) == 3
    desk.wide.delete_table(ORDERS)
    desk.model.remove_table(STORES)
    assert set(pulled(desk)) == {CUSTOMERS, STORES}, "the catalog still has the stores"
    assert health(desk).unmatched == 1
    desk.publish()
    assert STORES not in pulled(desk)
    del desk.model["catalogs"][0], desk.model["metadata_export"]["targets"][0]
    assert pulled(desk, status=2) == {}


def test_the_daily_run_pulls_and_fails_when_the_catalog_does(desk, tmp_path, monkeypatch):
    orgs = tmp_path / "orgs.json"
    orgs.write_text(json.dumps({"orgs": [{"id": desk.org, "model": str(desk.file)}]}))
    monkeypatch.setenv(ORGS_VARIABLE, str(orgs))
    definitions = readback_definitions(
        [
            Outline(desk.org, {"wide": "openmetadata"}, "0 * * * *"),
            Outline("disabled", {"wide": "openmetadata"}),
            Outline("plain", {"out": "files", "old": "uninstalled"}, "0 * * * *"),
        ]
    )
    (schedule,) = definitions.schedules
    assert schedule.name == "classifications_acme"
    assert schedule.cron_schedule.endswith(" * * *")
    (request,) = schedule.evaluate_tick(dg.build_schedule_context()).run_requests
    job = definitions.resolve_job_def(schedule.job_name)
    desk.wide.tag_column(CUSTOMERS, "email", "PII.Sensitive")
    assert job.execute_in_process(request.run_config).success
    assert sensitive_columns(desk.store, desk.org) == {CUSTOMERS: {"email"}}
    desk.fakes["wide"].faults.down = True
    assert not job.execute_in_process(request.run_config, raise_on_error=False).success
