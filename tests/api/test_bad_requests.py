"""No request, however formed, is answered with a fault of ours."""

from collections import defaultdict

import hypothesis
import pytest
import schemathesis

from provisa_dagster.api.gate import LARGEST_BODY
from provisa_dagster.orgs.fields import steers
from tests.api.harvesting import CONNECTIONS, PROJECT, harvested
from tests.api.reading_back import READBACK_BODIES, edited
from tests.health.receiver import Receiver
from tests.quality.site import result

EXPORT = "/admin/metadata-export"
JSON = {"Content-Type": "application/json"}
SPARE = {"provider": "files", "path": "spare", "domains": ["*"]}
EXISTING = {"catalog": "main", "product": "all", "table": "db.public.t0", "connection": "marts"}
BODIES = {
    **READBACK_BODIES,
    "POST /admin/catalogs": SPARE | {"id": "new", "path": "new"},
    f"POST {CONNECTIONS}": PROJECT | {"id": "new"},
    "POST /quality/results": {"results": [result()]},
    "POST /admin/drafts/promote": {"connection": "marts"},
    "POST /admin/drafts/approve": {"tables": None, "roles": ["*"], "product": "all"},
}


def test_an_oversized_body_gets_413_whether_or_not_its_length_is_stated(api):
    body = b'{"public_url": "%s"}' % (b"x" * LARGEST_BODY)
    for content in (body, iter([body])):
        assert api.client.put(EXPORT, content=content, headers=JSON).status_code == 413
    assert api.client.post("/admin/model-changes", content=body).status_code == 413


def test_text_and_numbers_that_cannot_be_stored_get_400(api):
    values = (rb'"\ud800"', rb'"a\u0000"', b'"\xff"', b"NaN", b"1e999", b"9" * 5000, b"[" * 5000)
    for value in (*values, b"[" * 100 + b"]" * 100, b"9" * 400):
        body = b'{"timeout_seconds": %s}' % value
        assert api.client.put("/admin/catalogs/main", content=body, headers=JSON).status_code == 400
    for path in (
        "/admin/reports?catalog=%00",
        "/admin/catalogs/%00",
        f"/admin/audit?before={2**70}",
    ):
        api.call("GET", path, status=400)
    assert "Content-Type" in api.client.put(EXPORT, content=b"{}").json()["detail"]


def kept_on_this_machine(value):
    """No generated address or vendor is ever saved, so only the test's own fake is connected to."""
    if isinstance(value, list):
        return [kept_on_this_machine(each) for each in value]
    if not isinstance(value, dict):
        return value
    kept = {key: kept_on_this_machine(each) for key, each in value.items() if not steers(key)}
    local = {"provider": "files", "kind": "dbt"}
    kept.pop("account", None)
    return kept | {key: name for key, name in local.items() if isinstance(kept.get(key), str)}


def aim_at_what_exists(case):
    """Chance alone would never name a real catalog, or give one valid settings."""
    case.path_parameters = {name: EXISTING[name] for name in case.path_parameters or ()}
    if case.method == "DELETE" and "catalog" in case.path_parameters:
        case.path_parameters = {"catalog": "spare"}
    case.query = {"name": EXISTING["table"], "cron": "@daily", "check_id": result()["check_id"]}
    if "connection" in case.path_parameters:
        case.query = {"schema": "marts", "name": "people"}
    if case.operation.body:
        case.body, case.media_type = BODIES.get(case.operation.label, {}), "application/json"


@pytest.mark.timeout(1200)
@pytest.mark.parametrize("examples", [3, pytest.param(25, marks=pytest.mark.live)])
def test_schemathesis_reaches_a_2xx_on_every_route_and_no_5xx(api, marquez, examples):
    headers = {"Authorization": f"Bearer {api.sign_in()}"}
    schema = schemathesis.openapi.from_dict(api.get("/openapi.json"))
    operations = [each.ok() for each in schema.get_all_operations()]
    statuses = defaultdict(list)

    def fuzz(operation):
        @hypothesis.settings(
            max_examples=examples,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(
            operation.as_strategy()
            | operation.as_strategy(generation_mode=schemathesis.GenerationMode.NEGATIVE),
            hypothesis.strategies.booleans(),
        )
        def send(case, existing):
            if not statuses[operation.label]:
                aim_at_what_exists(case)
            elif existing:
                case.path_parameters = {name: EXISTING[name] for name in case.path_parameters or ()}
            case.body = kept_on_this_machine(case.body)
            answer = case.call(base_url=api.url, headers=headers, timeout=240, proxies={"http": ""})
            statuses[operation.label].append(answer.status_code)
            assert answer.status_code < 500, answer.text
            case.validate_response(answer, checks=[schemathesis.checks.response_schema_conformance])

        send()

    with api.daemon(), Receiver() as receiver:
        for operation in operations:
            api.call("POST", f"{EXPORT}/reset")
            api.call("POST", "/admin/catalogs/main/reset")
            api.call("PUT", "/admin/catalogs/spare", SPARE)
            if operation.path.startswith(("/admin/harvest", "/admin/drafts")):
                api.client.delete(f"{CONNECTIONS}/marts")
                harvested(api)
            if operation.path == "/admin/readback/accept":
                edited(api, marquez)
            if operation.path == "/admin/quality/checks":
                api.call("POST", "/quality/results", {"results": [result()]})
            if operation.path == "/admin/health/webhook":
                api.call("PUT", EXPORT, {"webhook_url": receiver.url})
            fuzz(operation)
    assert len(statuses) == len(operations) > 30
    assert [name for name, seen in statuses.items() if min(seen) >= 300] == []
