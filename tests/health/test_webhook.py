"""Health as publishes record it, and the webhook that hears of each change."""

import logging
from concurrent.futures import ThreadPoolExecutor

import pytest

from provisa_dagster.health.attempts import Activity, record_attempt, record_unloadable
from provisa_dagster.health.webhook import WEBHOOK, Alert, send_alert
from provisa_dagster.orgs.effective import OrgLoader, load_org
from provisa_dagster.orgs.outline import outline_of, save_outline
from provisa_dagster.problems import BadInput
from provisa_dagster.store.quality.health import standings
from tests.health.receiver import SECRET
from tests.publishing import Publisher
from tests.serving.tenant import small_model


@pytest.fixture
def org(tmp_path, marquez, receiver, monkeypatch):
    monkeypatch.setenv("HOOK", receiver.url)
    settings = marquez.settings()
    settings["catalogs"][0]["retries"] = 0
    settings["metadata_export"]["webhook_url"] = "${HOOK}"
    return Publisher(tmp_path, small_model(1), settings)


def standing(org, key=("openlineage", "publish")):
    with org.store() as store:
        return standings(store, "acme")[key]


def test_it_is_called_once_when_failing_starts_and_once_on_recovery(org, marquez, receiver):
    org.publish()
    good = standing(org)
    assert (good.failing, receiver.calls) == (False, 0)

    marquez.faults.down = True
    org.try_publish()
    first = standing(org)
    org.try_publish()
    second = standing(org)
    assert second.failing_since == first.failing_since == first.last_attempt < second.last_attempt
    assert second.last_success == good.last_success
    (alert,) = receiver.taken
    assert (alert["org"], alert["catalog"]) == ("acme", "openlineage")
    assert "cannot reach the catalog" in alert["error"] and alert["error"] in alert["text"]

    marquez.heal()
    org.publish()
    org.publish()
    assert receiver.events == ["publish.failing", "publish.recovered"]
    assert (standing(org).failing_since, standing(org).error) == (None, None)


def test_a_webhook_that_was_down_is_told_at_the_next_attempt_and_its_url_is_never_shown(
    org, marquez, receiver, caplog
):
    caplog.set_level(logging.INFO)
    marquez.faults.down, receiver.status = True, 404
    org.try_publish()
    assert standing(org, WEBHOOK).error == "it answered HTTP 404"
    assert "publish.failing" in caplog.text and SECRET not in caplog.text
    receiver.status = 200
    org.try_publish()
    assert receiver.events == ["publish.failing"]
    assert not standing(org, WEBHOOK).failing


def test_failures_at_one_moment_make_one_call(org, receiver):
    effective = load_org(org.org())
    with org.store() as store, ThreadPoolExecutor(4) as pool:
        for _ in range(8):
            pool.submit(record_attempt, store, effective, "x", Activity.PULL, error="no")
    assert receiver.events == ["pull.failing"]


def test_a_model_that_does_not_load_fails_each_target(org, receiver):
    with org.store() as store:
        save_outline(store, outline_of("acme", OrgLoader(org.org())))
        org.model["tables"][0]["domain_id"] = "misspelt"
        record_unloadable(store, org.org(), "acme")
    assert "do not load" in standing(org).error
    org.model["tables"][0]["domain_id"] = "sales"
    org.publish()
    assert receiver.events == ["publish.failing", "publish.recovered"]


def test_an_unset_variable_fails_the_webhook_and_no_publish(org, monkeypatch):
    monkeypatch.delenv("HOOK")
    org.publish()
    with org.store() as store:
        assert not send_alert(store, load_org(org.org()), Alert("test", "hello"))
    assert "HOOK" in standing(org, WEBHOOK).error


def test_a_name_is_no_mention_in_a_chat(org, receiver):
    with org.store() as store:
        assert send_alert(store, load_org(org.org()), Alert("check.failed", "<!here> failed"))
    assert receiver.taken[0]["text"] == "acme: &lt;!here&gt; failed"


def test_a_url_that_is_none_is_refused_without_being_shown(org):
    org.settings["metadata_export"]["webhook_url"] = f"hooks.example.com/{SECRET}"
    with pytest.raises(BadInput, match="webhook_url: must be a URL") as refusal:
        load_org(org.org())
    assert SECRET not in str(refusal.value)
