import json

import pytest

from provisa_dagster.catalogs.google import labels
from provisa_dagster.catalogs.google.settings import GoogleSettings
from provisa_dagster.catalogs.google.signin import read_key
from provisa_dagster.transport.failures import Unauthorized, Unavailable
from tests.servers.fake import route
from tests.servers.google.discovery import discovery
from tests.servers.google.fake import FakeGoogle, check_labels

PRODUCTS = "/v1/projects/acme-data/locations/us/dataProducts"


class Api(FakeGoogle):
    def empty_state(self):
        return {}

    def validate(self, request):
        discovery("dataplex.v1").check(request)

    @route("GET", PRODUCTS)
    @route("POST", PRODUCTS)
    def products(self, request):
        return {}


@pytest.fixture
def api():
    with Api() as fake:
        yield fake


def call(api, method="GET", *, times=1, settings=None, **request):
    stated = {
        "id": "google",
        "provider": "dataplex",
        "domains": ["*"],
        "endpoint": api.url,
        "gcp_project": "acme-data",
        "gcp_location": "US",
        "retries": 0,
        "google_service_account_json": api.key(),
    }
    catalog = GoogleSettings(**stated | (settings or {}))
    with catalog.signed_in() as sign_in, catalog.open_http(api.url, sign_in) as http:
        return [http.request(method, PRODUCTS, accept=[400], **request) for _ in range(times)]


def test_one_token_serves_until_it_expires(api):
    api.requests_per_token = 2
    assert [answer.status_code for answer in call(api, times=5)] == [200] * 5
    assert len(api.tokens) == 3


def test_a_key_that_the_account_does_not_have_is_refused_with_googles_reason(api):
    with pytest.raises(Unauthorized, match="Invalid JWT Signature"):
        call(api, settings={"google_service_account_json": api.key("revoked")})


def test_a_damaged_private_key_is_told_and_nothing_is_sent(api):
    key = json.dumps(json.loads(api.key()) | {"private_key": "cut short"})
    with pytest.raises(Unauthorized, match=r"`private_key` .* cannot be read"):
        call(api, settings={"google_service_account_json": key})
    assert api.requests == []


def test_the_token_request_goes_through_the_proxy(api):
    with Api() as proxy:
        with pytest.raises(Unauthorized):
            call(api, settings={"proxy": proxy.url})
        assert [request.path for request in proxy.requests] == [f"{api.url}/token"]
    assert api.requests == []


def test_the_token_request_reads_the_ca_bundle(api, tmp_path):
    key = {"google_service_account_json": api.key(), "ca_bundle": tmp_path / "absent.pem"}
    stated = {"id": "g", "provider": "dataplex", "domains": ["*"], "endpoint": api.url}
    catalog = GoogleSettings(**stated, **key, gcp_project="acme-data", gcp_location="us")
    with pytest.raises(Unavailable, match="ca_bundle"), catalog.signed_in():
        pass


KEY = {"client_email": "a@example.com", "private_key": "not-a-real-key"}


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("keys/publisher.json", "not its path"),
        ('{"type": "external_account"}', "service_account"),
        (json.dumps(KEY), "lacks token_uri"),
        (json.dumps(KEY | {"token_uri": "https://example.com/token"}), "`token_uri`"),
    ],
)
def test_what_is_no_key_of_googles_is_told_without_being_quoted(text, told):
    with pytest.raises(Unauthorized, match=told) as refusal:
        read_key(text, "https://catalog.example.com")
    assert KEY["private_key"] not in str(refusal.value)


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ({"displayName": "A"}, "ownerEmails is required"),
        ({"displayName": "A", "ownerEmails": "a@example.com"}, "must be of type array"),
        ({"displayName": "A", "ownerEmails": ["a@example.com"], "state": 1}, "no field state"),
    ],
)
def test_the_fake_refuses_what_the_discovery_document_rules_out(api, body, told):
    (answer,) = call(api, "POST", json=body)
    assert told in answer.json()["error"]["message"]


@pytest.mark.parametrize("text", ["a_b", "a.b", "a_2eb", "A b", "売上" * 30, "_" * 70, ""])
def test_labels_give_any_text_back(text):
    spelt = labels.holding("name", text)
    check_labels(spelt)
    assert labels.held(spelt, "name") == text
