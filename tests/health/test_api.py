"""Health on the API and at /metrics, and saving the webhook."""

import json

from prometheus_client.parser import text_string_to_metric_families

from provisa_dagster.orgs.saving import reseal_all
from provisa_dagster.orgs.served import served_loader
from provisa_dagster.publish.run import publish
from provisa_dagster.store.sealing import renew_key_file
from provisa_dagster.store.settings import read_settings
from tests.health.receiver import SECRET
from tests.serving.tenant import Tenant

EXPORT = "/admin/metadata-export"


def scraped(api, name, activity="publish"):
    """By org."""
    answer = api.client.get("/metrics")
    assert answer.status_code == 200 and answer.headers["Content-Type"].startswith("text/plain")
    return {
        sample.labels["org"]: sample.value
        for family in text_string_to_metric_families(answer.text)
        for sample in family.samples
        if sample.name == name and sample.labels.get("activity", activity) == activity
    }


def test_the_page_and_prometheus_see_a_catalog_fail(api, marquez):
    org = served_loader("shop").org
    assert api.get("/admin/health")["activities"][0]["last_attempt"] is None
    assert scraped(api, "provisa_catalog_last_success_timestamp_seconds") == {"shop": 0}
    publish(org, api.store)
    assert scraped(api, "provisa_catalog_failing") == {"shop": 0}
    assert scraped(api, "provisa_catalog_failing_since_timestamp_seconds") == {}

    marquez.faults.unauthorized = True
    publish(org, api.store)
    (shown,) = api.get("/admin/health")["activities"]
    assert shown["last_success"] < shown["failing_since"]
    assert "refused the credential" in shown["error"]
    assert scraped(api, "provisa_catalog_failing") == {"shop": 1}
    since = scraped(api, "provisa_catalog_failing_since_timestamp_seconds")["shop"]
    assert since > scraped(api, "provisa_catalog_last_success_timestamp_seconds")["shop"] > 0
    assert marquez.secret not in "".join(api.heard)


def test_a_scraper_sees_its_own_org_and_nothing_else(api, shop, tmp_path, fakes):
    other = Tenant(tmp_path, "other", {"main": fakes.marquez()})
    other.file.write_text("{")
    api.list_orgs(shop, other)
    assert scraped(api, "provisa_org_broken") == {"shop": 0, "other": 1}
    api.sign_in("shop", ["metrics_read"])
    assert scraped(api, "provisa_org_broken") == {"shop": 0}
    api.call("GET", "/admin/health", status=403)
    api.call("POST", "/quality/results", {"results": []}, status=403)
    api.sign_in("shop", ["quality_report"])
    assert api.call("GET", "/metrics", status=403)["params"] == {"right": "metrics_read"}
    del api.client.headers["Authorization"]
    api.call("GET", "/metrics", status=401)


def test_a_saved_webhook_is_a_secret(api, receiver):
    api.call("POST", "/admin/health/webhook", status=400)
    api.call("PUT", EXPORT, {"webhook_url": receiver.url})
    config = api.get(EXPORT)["config"]
    assert config["webhook_url_set"] and "webhook_url" not in config
    api.call("PUT", EXPORT, config)
    for _ in range(2):  # after which the first key is gone
        renew_key_file()
        assert reseal_all(api.store, "a test") == 1
    assert api.call("POST", "/admin/health/webhook")["error"] is None
    assert receiver.events == ["test"]

    api.call("PUT", EXPORT, {"webhook_url": f"{receiver.url}2"})
    assert api.get("/admin/audit")[0]["changes"][0]["after"] == "replaced"
    assert "must be a URL" in str(api.refused("PUT", EXPORT, {"webhook_url": SECRET}))
    assert SECRET not in "".join([*api.heard, json.dumps(read_settings(api.store, "shop"))])
    api.call("PUT", EXPORT, {"webhook_url": None})
    assert api.get("/admin/health")["webhook"] is None


def test_a_hosted_orgs_webhook_needs_leave_to_be_private(api, shop, receiver):
    hosted = {"hosted": True, "export_tier": "free"}
    api.list_orgs(shop, **hosted)
    refused = api.refused("PUT", EXPORT, {"webhook_url": receiver.url})
    assert "loopback" in refused["metadata_export.webhook_url"]
    assert "allow_env" in str(api.refused("PUT", EXPORT, {"webhook_url": "${env:HOME}"}))

    api.list_orgs(shop, **hosted, allow_addresses=["127.0.0.0/8"])
    api.call("PUT", EXPORT, {"webhook_url": receiver.url})
    api.list_orgs(shop, **hosted)
    assert "loopback" in api.call("POST", "/admin/health/webhook")["error"]
    assert receiver.calls == 0
