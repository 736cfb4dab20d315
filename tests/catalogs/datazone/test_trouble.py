"""Keys, throttling, listings that do not come about, and wrong settings."""

import json
import logging
import subprocess
import sys

import pytest

from provisa_dagster.catalogs.protocol import Reach
from provisa_dagster.problems import BadInput
from tests.conformance.shop import ORDERS, STORES
from tests.publishing import about, warnings_of
from tests.servers.datazone.fake import KEY_ID


def use_temporary_keys(catalog, monkeypatch, number, requests):
    key_id = f"TEMPORARYKEY{number}"
    catalog.fake.keys[key_id] = f"temporary-secret-{number}"
    catalog.fake.sessions[key_id] = {"token": f"session-token-{number}", "requests": requests}
    values = {
        "aws_access_key_id": key_id,
        "aws_secret_access_key": catalog.fake.keys[key_id],
        "aws_session_token": catalog.fake.sessions[key_id]["token"],
    }
    for name, value in values.items():
        monkeypatch.setenv(f"DATAZONE_{name.upper()}", value)
        catalog.configure(**{name: f"${{DATAZONE_{name.upper()}}}"})


def test_a_token_that_expires_in_mid_publish_is_read_again(catalog, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    use_temporary_keys(catalog, monkeypatch, 1, requests=12)
    catalog.fake.on_expiry = lambda: use_temporary_keys(catalog, monkeypatch, 2, requests=999)
    catalog.publish()
    assert catalog.fake.statuses[403]
    assert catalog.names() == catalog.due()
    assert [secret for secret in catalog.fake.secrets() if secret in caplog.text] == []


def test_a_token_that_stays_expired_stops_the_publish_and_says_so(catalog, monkeypatch):
    use_temporary_keys(catalog, monkeypatch, 1, requests=12)
    assert "a fresh `aws_session_token`" in catalog.try_publish().errors[-1].message
    use_temporary_keys(catalog, monkeypatch, 2, requests=999)
    catalog.publish()
    assert catalog.names() == catalog.due()


def test_throttling_is_waited_out_within_the_retries(catalog):
    catalog.configure(connections=1, retries=0)
    catalog.fake.faults.fail_one_in = 9
    errors = catalog.try_publish().errors
    assert any("HTTP 429 ThrottlingException" in error.message for error in errors)
    catalog.configure(retries=1)
    catalog.publish()
    assert (catalog.names(), len(catalog.view.products())) == (catalog.due(), 2)


def test_the_deadline_halts_a_wait_for_the_throttle(catalog):
    catalog.fake.faults.fail_one_in, catalog.fake.faults.retry_after = 3, "100"
    catalog.configure(connections=1)
    catalog.settings["metadata_export"]["deadline_seconds"] = 1
    assert "deadline_seconds" in catalog.try_publish().errors[-1].message
    assert len(catalog.fake.requests) <= 3


def test_a_failed_listing_is_reported_and_tried_again_with_a_new_revision(catalog):
    catalog.fake.state.failing = "Outlets"
    (error,) = catalog.try_publish().errors
    assert (error.asset, "INACTIVE" in error.message) == ("outlets", True)
    assert [product.id for product in catalog.view.products()] == ["trade"]
    catalog.fake.state.failing = None
    catalog.publish()
    assert len(catalog.view.products()) == 2
    assert catalog.view.product("outlets")["revision"] == "2"


def test_a_listing_that_never_ends_is_not_called_published(catalog):
    catalog.configure(timeout_seconds=1)
    catalog.fake.state.stalled = True
    report = catalog.try_publish()
    assert "had not ended after 1 seconds" in about(report.errors, "trade")[0]
    assert report.targets[0].published["product"] == 0
    catalog.fake.state.stalled = False
    catalog.configure(timeout_seconds=30)
    catalog.publish()
    assert len(catalog.view.products()) == len(catalog.fake.state.listings) == 2


def test_a_product_whose_creation_failed_is_reported_and_revised(catalog):
    catalog.fake.state.creation_ends = "CREATE_FAILED"
    assert "CREATE_FAILED" in about(catalog.try_publish().errors, "trade")[0]
    catalog.fake.state.creation_ends = "CREATED"
    catalog.publish()
    assert len(catalog.view.products()) == len(catalog.view.data_products()) == 2


def test_a_refused_member_costs_its_product_no_other_and_is_not_dropped(catalog):
    catalog.publish()
    catalog.model.table(ORDERS)["description"] = "Something unwelcome."
    new = catalog.model.add_table("unwelcome")
    catalog.model.add_table("returns")
    catalog.fake.faults.refuse_writes = "unwelcome"
    report = catalog.try_publish()
    assert {error.asset for error in report.errors} == {ORDERS, new}
    assert f"published without {new}" in about(warnings_of(report), "trade")[0]
    assert dict(catalog.view.products())["trade"] == set(catalog.due(without=[STORES, new]))


def test_a_missing_right_is_named_and_asked_for_once(catalog):
    catalog.fake.denied = {"CreateAssetType"}
    (message,) = about(catalog.try_publish().errors, ORDERS)
    assert "datazone:CreateAssetType" in message
    assert "CREATE_ASSET_TYPE" in message
    assert catalog.fake.statuses[403] == 1


def test_somebody_elses_form_type_is_revised_only_with_adopt(catalog):
    model = {"smithy": "structure ProvisaTableForm { other: String }"}
    catalog.view.create("form_type", name="ProvisaTableForm", model=model, status="ENABLED")
    assert "`adopt: true`" in about(catalog.try_publish().errors, ORDERS)[0]
    catalog.settings["metadata_export"]["targets"][0]["adopt"] = True
    catalog.publish()
    assert catalog.names() == catalog.due()


@pytest.mark.parametrize(
    ("wrong", "reach", "told"),
    [
        ({"aws_access_key_id": "UNKNOWNKEY"}, Reach.UNAUTHORIZED, "`aws_access_key_id`"),
        ({"aws_secret_access_key": "mistyped"}, Reach.UNAUTHORIZED, "`aws_secret_access_key`"),
        ({"aws_secret_access_key": "${NOT_SET:-}"}, Reach.UNAUTHORIZED, "is empty"),
        ({"aws_region": "us-east-1"}, Reach.UNAUTHORIZED, "`aws_region`"),
        ({"datazone_domain_id": "dzd_other"}, Reach.UNREACHABLE, "`datazone_domain_id`"),
        ({"ca_bundle": "absent.pem"}, Reach.UNREACHABLE, "ca_bundle"),
    ],
)
def test_a_wrong_setting_is_told(catalog, wrong, reach, told):
    catalog.configure(**wrong)
    health = catalog.check()["datazone"]
    assert (health.reach, told in health.message) == (reach, True), health.message


def test_a_target_needs_its_project_but_a_catalog_alone_can_be_checked(catalog):
    (target,) = catalog.settings["metadata_export"]["targets"]
    target["datazone_project_id"] = "prj_mistyped"
    assert "`datazone_project_id`" in catalog.check()["datazone"].message
    del target["datazone_project_id"]
    with pytest.raises(BadInput, match="datazone_project_id"):
        catalog.plan()
    del catalog.settings["metadata_export"]
    assert catalog.check()["datazone"].ok
    catalog.fake.state.status = "DELETING"
    assert catalog.check()["datazone"].reach is Reach.UNPREPARED


def test_requests_go_through_the_proxy(catalog):
    with catalog.harness.fake() as proxy:
        catalog.configure(proxy=proxy.url)
        catalog.check()
        assert proxy.requests[0].path.startswith(f"{catalog.fake.url}/v2/domains/")
    assert catalog.fake.requests == []


def test_the_machines_own_aws_set_up_is_ignored(catalog, tmp_path):
    """In a new process, since the session is made once. Any of these would fail the check."""
    (tmp_path / ".aws").mkdir()
    for name in ("config", "credentials"):
        (tmp_path / ".aws" / name).write_text("not a [valid file")
    script = (
        "import json, sys\n"
        "from provisa_dagster.catalogs.datazone.provider import *\n"
        "target = DataZoneTarget(catalog='datazone', datazone_project_id='prj_sales')\n"
        "place = Destination('acme', DataZoneSettings(**json.load(sys.stdin)), target)\n"
        "provider = DataZoneProvider(place)\n"
        "assert not {'boto3', 'botocore', 'httpx'} & set(sys.modules)\n"
        "with provider.connect() as client: assert client.check().ok"
    )
    with catalog.harness.fake() as elsewhere:
        environment = {
            "HOME": str(tmp_path),
            "AWS_PROFILE": "absent",
            "AWS_ACCESS_KEY_ID": "AMBIENT",
            "AWS_SESSION_TOKEN": "ambient",
            "AWS_DEFAULTS_MODE": "invalid",
            "AWS_CSM_ENABLED": "true",
            "AWS_CSM_PORT": "invalid",
            "AWS_USE_FIPS_ENDPOINT": "true",
            "AWS_EC2_METADATA_SERVICE_ENDPOINT": elsewhere.url,
            "AWS_ENDPOINT_URL": elsewhere.url,
            "HTTP_PROXY": elsewhere.url,
        }
        settings = json.dumps(catalog.settings["catalogs"][0]).encode()
        subprocess.run([sys.executable, "-c", script], input=settings, env=environment, check=True)
        assert elsewhere.requests == []
    assert [KEY_ID in r.headers["Authorization"] for r in catalog.fake.requests] == [True, True]
