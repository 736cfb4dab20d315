import json

import pytest

from provisa_dagster.orgs.org import Org
from provisa_dagster.problems import BadInput, OutOfReach
from provisa_dagster.publish.run import publish
from provisa_dagster.sources.api.session import TOKEN_VARIABLE
from provisa_dagster.sources.open import open_source
from provisa_dagster.store.store import Store
from tests.conformance.shop import MARKER, STORES, Shop, tag
from tests.servers.harness import settings_for
from tests.serving.server import save
from tests.sources.homes import ORG, home_of


@pytest.fixture(params=["provisa", "workspace"])
def api(request):
    with home_of(request.param, request, None) as home:
        home.put(Shop())
        yield home


only_provisa = pytest.mark.parametrize("api", ["provisa"], indirect=True)
only_workspace = pytest.mark.parametrize("api", ["workspace"], indirect=True)


def load(api):
    return open_source(api.location, org=ORG).load()


SPOILS = {
    "a sign-in page": lambda *_: b"<!DOCTYPE html><title>Sign in</title>",
    "a sign-in notice": lambda *_: b"Please sign in: https://sso.example.com\n",
    "an error as 200": lambda *_: b'{"detail": "Not authenticated"}',
    "nothing": lambda *_: b"",
    "an empty mapping": lambda *_: b"{}\n",
    "a list": lambda *_: b"[]\n",
    "bytes": lambda *_: b"\xff\xfe\xfd\x00\x80",
    "half": lambda _, body: body[: len(body) // 2],
    "all but its end": lambda _, body: body[:-3],
}


def test_a_spoilt_answer_retires_nothing(api, tmp_path):
    def held():
        return {path: path.read_bytes() for path in tmp_path.glob("out/**/*") if path.is_file()}

    save(tmp_path / "settings.json", settings_for("files", path="out"))
    org = Org(api.location, ORG, str(tmp_path / "settings.json"))
    with Store.open() as store:
        assert publish(org, store).ok
        before = held()
        for name, api.server.spoil in SPOILS.items():
            with pytest.raises(OutOfReach, match="cannot read the model at") as failure:
                publish(org, store, allow_mass_retire=True)
            assert held() == before and MARKER not in str(failure.value), name
    assert len(before) > 4


@only_provisa
def test_yaml_that_is_cut_at_the_end_of_any_line_is_never_taken_for_the_model(api):
    shop = Shop()
    shop["tag_assignments"].append(tag("technical", STORES, "city"))
    api.put(shop)
    bodies = []
    api.server.spoil = lambda _, body: bodies.append(body) or body
    load(api)
    whole = bodies[0]
    ends = [at + 1 for at in range(len(whole) - 1) if whole[at] == ord("\n")]
    entries = [at for at in ends if whole[at] != ord(" ") and at > whole.index(b"\nsources:")]
    assert len(entries) > 10
    for size in entries + ends[::25]:
        api.server.spoil = lambda _, body, size=size: body[:size]
        with pytest.raises(OutOfReach):
            load(api)


def test_a_failure_is_not_cached_and_hides_no_later_answer(api):
    api.server.sends_etags = True
    source = open_source(api.location, org=ORG)
    api.server.spoil = SPOILS["half"]
    with pytest.raises(OutOfReach):
        source.load()
    api.server.spoil = lambda _, body: body
    assert len(source.load().tables) == 4 and source.revision() == source.load().revision
    api.server.faults.impostor = True
    for use in (source.load, source.revision, source.document):
        with pytest.raises(OutOfReach, match="sign-in page"):
            use()


def test_an_unchanged_model_costs_one_conditional_request(api):
    api.server.sends_etags = True
    source = open_source(api.location, org=ORG)
    model = source.load()
    api.server.forget_requests()
    assert source.load() is model and api.server.statuses == {304: 1}


def test_a_busy_server_is_asked_again(api):
    api.server.faults.fail_one_in = 2
    assert len(load(api).tables) == 4 and api.server.statuses[429]


def test_the_token_comes_from_the_url_a_reference_or_the_environment(api, monkeypatch):
    secret = api.server.secret
    bare = api.location.replace(f":{secret}@", "")
    with pytest.raises(OutOfReach, match=f"HTTP 401.*{TOKEN_VARIABLE}"):
        open_source(bare).load()
    monkeypatch.setenv("MINE", secret)
    for userinfo in (secret, f"anyone:{secret}", ":${env:MINE}"):
        assert open_source(bare.replace("://", f"://{userinfo}@")).load().tables
    monkeypatch.setenv(TOKEN_VARIABLE, secret)
    assert open_source(bare).load().tables


@only_provisa
def test_provisa_is_named_by_its_root_or_its_route_and_never_in_part(api):
    assert open_source(f"{api.location}/admin/config/live/").load().tables
    with pytest.raises(BadInput, match="remove the URL's query"):
        open_source(f"{api.location}/admin/config/live?sections=tables").load()


@only_workspace
def test_the_workspace_is_in_the_url_or_is_the_org(api):
    assert open_source(api.location).load().org == ORG
    assert open_source(api.location, org="renamed").load().org == "renamed"
    assert open_source(api.server.signed("/workspaces"), org=ORG).load().tables
    with pytest.raises(BadInput, match="pass --org"):
        open_source(api.server.signed("/workspaces/")).load()
    with pytest.raises(OutOfReach, match="HTTP 404: no such workspace"):
        open_source(api.server.location("rival")).load()


@only_workspace
def test_pages_are_all_of_one_revision(api):
    api.server.largest_page = 1
    shop, edits = Shop(), []

    def edit_meanwhile(request, body):
        if "tables" in request.path and len(edits) < most:
            edits.append(shop.add_table(f"new_{len(edits)}"))
            api.put(shop)
        return body

    most, api.server.spoil = 2, edit_meanwhile
    assert list(load(api).tables)[4:] == edits and len(edits) == 2
    most = 99
    with pytest.raises(OutOfReach, match="changed 3 times"):
        load(api)


@only_workspace
@pytest.mark.parametrize(
    ("path", "change", "cause"),
    [
        ("tables", {"next_cursor": None}, "counted 4 `tables` and sent 1"),
        ("tables", {"next_cursor": "0"}, "in a circle"),
        ("rls_rules", {"items": []}, "counted 1 `rls_rules` and sent 0"),
        ("tables", {"items": None}, "no valid `items`"),
        ("model", {"org": "rival"}, "another org"),
        ("model", {"counts": {}}, "not a whole model"),
    ],
)
def test_an_answer_that_breaks_the_contract_is_an_error(api, path, change, cause):
    def spoil(request, body):
        return (
            json.dumps(json.loads(body) | change).encode() if request.path.endswith(path) else body
        )

    api.server.largest_page, api.server.spoil = 1, spoil
    with pytest.raises(OutOfReach, match=cause):
        load(api)
