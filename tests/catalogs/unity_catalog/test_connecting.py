"""Signing in, and following a statement."""

import pytest

from provisa_dagster.catalogs.protocol import Reach
from provisa_dagster.catalogs.unity_catalog.connection import origin_of
from provisa_dagster.catalogs.warehouse.engine_url import EngineUrl
from provisa_dagster.problems import BadInput
from tests.servers.unity_catalog.fake import CLIENT, WAREHOUSE


def edit_url(unity, old, new):
    url = unity.settings["federation_engine_url"]
    unity.settings["federation_engine_url"] = url.replace(old, new)


def health_of(unity):
    return unity.check()["unity_catalog"]


@pytest.mark.parametrize(("life", "renewed"), [(3600, False), (0, True)])
def test_a_service_principal_signs_in_and_renews_its_token_in_time(unity, life, renewed):
    edit_url(unity, f"token:{unity.fake.secret}@", "")
    unity.configure(**CLIENT)
    unity.fake.token_seconds = life
    unity.publish()
    assert unity.names() == unity.due()
    assert (len(unity.fake.tokens) > 1) == renewed


def test_a_wrong_client_secret_is_told_as_such(unity):
    unity.configure(**CLIENT | {"client_secret": "mistyped-secret"})
    health = health_of(unity)
    assert health.reach is Reach.UNAUTHORIZED
    assert "invalid_client" in health.message


def test_only_the_configured_credential_is_used(unity, monkeypatch, tmp_path):
    profile = tmp_path / ".databrickscfg"
    profile.write_text(f"[DEFAULT]\nhost = {unity.fake.url}\ntoken = {unity.fake.secret}\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("DATABRICKS_HOST", unity.fake.url)
    monkeypatch.setenv("DATABRICKS_TOKEN", unity.fake.secret)
    monkeypatch.setenv("DATABRICKS_WORKSPACE_ID", "1234")
    unity.publish()
    for request in unity.fake.requests:
        assert request.path.startswith("/api/")
        assert request.headers["User-Agent"] == "provisa-dagster"
        assert "X-Databricks-Workspace-Id" not in request.headers

    unity.fake.forget_requests()
    edit_url(unity, f"token:{unity.fake.secret}@", "")
    assert health_of(unity).reach is Reach.UNAUTHORIZED
    assert unity.fake.requests == []


@pytest.mark.parametrize("host", ["dbc-1.example.com", "127.0.0.1.example.com", "10.0.0.1"])
def test_another_machine_is_reached_only_with_tls(host):
    assert origin_of(EngineUrl("databricks", host, password="secret")) == f"https://{host}"


def test_a_check_names_a_missing_warehouse_or_catalog(unity):
    edit_url(unity, "?", "?catalog=Sales&")
    assert "no catalog sales" in health_of(unity).message
    edit_url(unity, WAREHOUSE, "0000")
    assert "no SQL warehouse 0000" in health_of(unity).message


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("1.0/warehouses", "protocolv1/o/1", "not a cluster"),
        ("?", "?catalog=hive_metastore&", "not in Unity Catalog"),
    ],
)
def test_an_engine_url_that_cannot_work_is_refused_before_connecting(unity, old, new, told):
    edit_url(unity, old, new)
    with pytest.raises(BadInput, match=told):
        unity.plan()


def test_statements_are_followed_to_their_end_and_long_results_to_theirs(unity):
    for number in range(60):
        unity.model.table(unity.model.add_table(f"t{number}"))["product_id"] = "outlets"
        assignment = {**unity.model["tag_assignments"][0], "table_ref": f"shop-db.public.t{number}"}
        unity.model["tag_assignments"].append(assignment)
    unity.target["delta_share"] = False
    unity.publish()
    unity.fake.waits = ["PENDING", "RUNNING"]
    assert unity.ddl_of_a_publish() == []
    assert any("/result/chunks/" in request.path for request in unity.fake.requests)


@pytest.mark.parametrize(
    ("state", "told"), [("PENDING", "not taken it up"), ("RUNNING", "not ended")]
)
def test_a_statement_that_takes_too_long_is_cancelled(unity, state, told):
    unity.configure(statement_timeout_seconds=0.05)
    unity.fake.waits = [state] * 1_000
    assert told in unity.try_publish().errors[0].message
    ends = [each["status"]["state"] for each in unity.fake.executions.values()]
    assert ends.count("CANCELED") == 2
    assert unity.view.schemas() == []


def test_an_unknown_state_is_no_success(unity):
    unity.fake.waits = ["HIBERNATING"]
    assert "unknown state" in unity.try_publish().errors[0].message
