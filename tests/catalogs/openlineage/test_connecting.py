"""Signing in, wrong addresses, and consumers that are not Marquez."""

import subprocess
import sys
from base64 import b64encode

import pytest

from provisa_dagster.catalogs.protocol import Reach
from tests.conformance.shop import CUSTOMERS, STORES, Shop
from tests.publishing import about, warnings_of
from tests.servers.fake import Refusal, Response, route
from tests.servers.openlineage import FakeMarquez

SECRET = FakeMarquez.secret


class WriteOnly(FakeMarquez):
    @route("GET", "/{anything:path}")
    def hide_every_read(self, request, anything):
        raise Refusal(404, "not found")


class Misrouted(FakeMarquez):
    @route("GET", "/api/v1/namespaces/{namespace}/datasets/{name}")
    def answer_as_a_gateway(self, request, **_):
        return Response(404, b"default backend", {"Content-Type": "text/plain"})


class Unparsing(FakeMarquez):
    @route("POST", "/api/v1/lineage")
    def fail_to_parse(self, request):
        return Response(500, {"code": 400, "message": "Unable to process JSON"})


@pytest.mark.parametrize(
    ("settings", "header"),
    [
        ({"api_key": SECRET}, f"Bearer {SECRET}"),
        ({"auth_mode": "bearer", "token": SECRET}, f"Bearer {SECRET}"),
        (
            {"auth_mode": "basic", "username": "exporter", "token": SECRET},
            f"Basic {b64encode(f'exporter:{SECRET}'.encode()).decode()}",
        ),
        ({}, None),
    ],
    ids=["api_key", "bearer", "basic", "none"],
)
def test_each_way_to_sign_in(faked, settings, header):
    faked.fake.secret = header and SECRET
    del faked.settings["catalogs"][0]["api_key"]
    faked.configure(**settings)
    faked.publish()
    assert faked.names() == faked.due()
    assert {request.headers.get("Authorization") for request in faked.fake.requests} == {header}


@pytest.mark.parametrize("path", ["/", "/api/v1", "/api/v1/lineage"])
def test_the_endpoint_may_be_pasted_with_its_path(faked, path):
    faked.configure(endpoint=faked.fake.url + path)
    assert not warnings_of(faked.publish())
    assert faked.names() == faked.due()


def test_a_wrong_path_is_doubted_by_check_and_fails_a_publish(faked):
    faked.configure(endpoint=f"{faked.fake.url}/marquez")
    (health,) = faked.check().values()
    assert "could not confirm the address" in health.warnings[0]
    assert "check `endpoint`" in about(faked.try_publish().errors, STORES)[0]


@pytest.mark.parametrize("fake", [WriteOnly], indirect=True)
def test_a_write_only_consumer_gets_single_events_and_nothing_else(faked):
    (health,) = faked.check().values()
    assert health.reach is Reach.OK
    assert "could not confirm the address" in health.warnings[0]
    for _ in range(2):
        faked.fake.forget_requests()
        faked.publish()
        assert [(request.method, request.path) for request in faked.fake.requests] == [
            ("GET", "/api/v1/namespaces"),
            *[("POST", "/api/v1/lineage")] * (len(faked.due()) + 2),
        ]


@pytest.mark.parametrize("fake", [WriteOnly], indirect=True)
def test_a_write_only_consumer_is_told_of_removal_and_return(faked):
    def held(table):
        return faked.fake.state.namespaces[faked.org_id].datasets[table]

    returns = faked.model.add_table("returns")
    faked.publish()
    assert held(CUSTOMERS).description == "People who have bought from us."  # though a run read it
    faked.model.remove_table(returns)
    faked.model.hide(CUSTOMERS)
    assert "may keep" in about(warnings_of(faked.publish()), CUSTOMERS)[0]
    assert (held(returns).deleted, held(returns).description) == (True, "One more table.")
    assert (held(CUSTOMERS).deleted, held(CUSTOMERS).description) == (True, "")
    assert not held(CUSTOMERS).current.columns
    faked.model = Shop()
    faked.publish()
    assert not held(CUSTOMERS).deleted
    assert held(CUSTOMERS).current.columns


@pytest.mark.parametrize("fake", [Misrouted], indirect=True)
def test_a_gateways_404_is_not_taken_for_an_absent_dataset(faked):
    assert "not from Marquez" in about(faked.try_publish().errors, STORES)[0]
    assert faked.fake.writes == []


@pytest.mark.parametrize("fake", [Unparsing], indirect=True)
def test_an_event_that_marquez_cannot_parse_is_not_sent_again(faked):
    assert "Unable to process JSON" in about(faked.try_publish().errors, STORES)[0]
    assert len(faked.fake.writes) == len(faked.due())


def test_planning_does_not_import_httpx():
    script = "import sys, provisa_dagster.catalogs.openlineage.provider; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "provisa_dagster.catalogs.openlineage.mapping" in loaded
    assert "httpx" not in loaded
