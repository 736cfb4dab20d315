"""The API's own tables in Postgres."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from provisa_dagster.store.location import DATABASE_VARIABLE, sqlite_file
from provisa_dagster.store.progress import ProgressNotes
from provisa_dagster.store.pulses import beat
from tests.servers.postgres import Postgres

pytestmark = pytest.mark.live
MAIN = "/admin/catalogs/main"


@pytest.fixture(autouse=True)
def database(isolated_state, monkeypatch):
    with Postgres() as server:
        monkeypatch.setenv(DATABASE_VARIABLE, server.create_database("admin"))
        yield


def test_saving_rotating_and_publishing(api, marquez, cli):
    api.sign_in()
    edit = api.get(MAIN)["config"] | {"api_key": marquez.secret}
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(lambda _: api.client.put(MAIN, json=edit), range(6))
        assert sorted(each.status_code for each in answers) == [200] + [409] * 5
    assert cli("keys", "rotate").status == 0
    with api.daemon():
        assert api.call("POST", "/admin/metadata-export/publish")["ok"]
    beat(api.store, "run")
    ProgressNotes(api.store, "shop", "run").note("main", "writing", 1, 2)
    assert api.get("/admin/progress")["targets"][0]["done"] == 1
    actions = {each["action"] for each in api.get("/admin/audit")}
    assert actions == {"token.create", "catalog.save", "keys.rotate", "publish"}
    assert not sqlite_file().exists()
