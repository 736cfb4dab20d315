import time
from email.utils import formatdate

import httpx
import pytest

from provisa_dagster.transport.credential import keep_secret, scrub
from provisa_dagster.transport.failures import Halted, Refused, Unauthorized, Unavailable
from provisa_dagster.transport.halt import halting_when
from provisa_dagster.transport.http import Http
from provisa_dagster.transport.retry import asked_wait
from provisa_dagster.transport.signin import RenewedSignIn, basic, bearer
from tests.servers.fake import FakeServer, Response, route


class Script(FakeServer):
    """Gives each answer of its state once, then 200."""

    secret = None

    def empty_state(self):
        return []

    @route("POST", "/")
    def answer(self, request):
        return self.state.pop(0) if self.state else {"fine": True}


@pytest.fixture
def server():
    with Script() as script:
        yield script


def post(server, *answers, idempotent=True, **options):
    server.state = list(answers)
    with Http(server.url, **options) as http:
        return http.json("POST", "/", json={}, idempotent=idempotent)


def test_passing_failures_are_retried_within_a_bound(server):
    assert post(server, Response(429), Response(502)) == {"fine": True}
    server.forget_requests()
    with pytest.raises(Unavailable, match="HTTP 503"):
        post(server, *[Response(503)] * 3, retries=1)
    assert len(server.requests) == 2


def test_a_refusal_is_not_retried_and_carries_the_servers_reason(server):
    with pytest.raises(Refused, match="HTTP 422: no such type"):
        post(server, Response(422, {"error": {"message": "no such\ntype"}}))
    assert len(server.requests) == 1


def test_a_request_that_may_have_landed_is_repeated_only_if_that_is_safe(server):
    assert post(server, Response(429), idempotent=False)
    with pytest.raises(Unavailable):
        post(server, Response(500), idempotent=False)
    server.faults.after_write, server.faults.after_write_times = "drop", 1
    assert post(server)


def test_a_wait_that_is_too_long_is_not_sat_out(server):
    with pytest.raises(Unavailable):
        post(server, Response(429, headers={"Retry-After": "86400"}))


def test_retry_after_may_be_seconds_a_date_or_nonsense():
    def wait(value):
        return asked_wait(httpx.Response(429, headers={"Retry-After": value}))

    assert (wait("7"), wait("soon"), wait("-1")) == (7, 0, 0)
    assert 3000 < wait(formatdate(time.time() + 3600, usegmt=True)) <= 3600


def test_a_redirect_is_not_followed_so_the_credential_goes_nowhere_else(server):
    with pytest.raises(Unavailable, match="redirected to /login;"):
        post(server, Response(302, headers={"Location": "/login?token=abc"}))
    assert len(server.requests) == 1


def test_an_expired_token_is_renewed_once(server):
    server.secret = "second-token"
    assert post(server, sign_in=RenewedSignIn(iter(["first-token", "second-token"]).__next__))
    with pytest.raises(Unauthorized):
        post(server, sign_in=RenewedSignIn(lambda: "always-stale"))


@pytest.mark.parametrize(
    "sign_in", [lambda: bearer("t0p-s3cret"), lambda: basic("u", "t0p-s3cret")]
)
def test_a_credential_that_the_server_echoes_is_struck_out(server, sign_in):
    server.faults.unauthorized = True
    with pytest.raises(Unauthorized, match=r"not accepted: \w+ \*\*\*$"):
        post(server, sign_in=sign_in())


def test_a_token_cannot_add_a_header():
    with pytest.raises(Unauthorized, match="cannot carry"):
        bearer("abcd\r\nX-Injected: 1")


def test_a_halted_publish_sends_nothing_more(server):
    with halting_when(lambda: "lease lost" if server.requests else None), pytest.raises(Halted):
        post(server, Response(503))
    assert len(server.requests) == 1


def test_a_proxy_is_used_when_set_and_never_taken_from_the_environment(server, monkeypatch):
    with Script() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        post(server)
        assert not proxy.requests
        with Http(server.url, proxy=proxy.url) as http:
            http.request("POST", "/", accept=(404,))
        assert (len(proxy.requests), len(server.requests)) == (1, 1)


def test_an_unreadable_ca_bundle_is_named(tmp_path):
    with pytest.raises(Unavailable, match=r"missing\.pem"):
        Http("https://127.0.0.1", ca_bundle=tmp_path / "missing.pem")


def test_a_password_that_is_a_short_word_is_struck_only_where_it_stands_alone():
    keep_secret("quokka")
    assert scrub("user:quokka@host, quokkas") == "user:***@host, quokkas"
