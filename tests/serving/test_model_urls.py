"""`serve` with a model in Postgres and one behind an API, as a user starts it."""

import json

import pytest

from tests.servers.model_api import WorkspaceService
from tests.servers.postgres import Postgres
from tests.serving.server import Server
from tests.serving.tenant import Tenant
from tests.sources.homes import DatabaseHome

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]
PASSWORD = "a-p4ssword-of-the-database"


def test_a_write_starts_a_publish_and_no_secret_of_a_url_is_kept(folder, fakes):
    shop, farm = (Tenant(folder, org, {"main": fakes.marquez()}) for org in ("shop", "farm"))
    with Postgres() as postgres, WorkspaceService() as service:
        database = DatabaseHome(postgres.url().replace("@", f":{PASSWORD}@"))
        database.put(shop.document(), "shop")
        service.put("farm", farm.document())
        models = (database.location, service.location("farm"))
        with Server(folder / "server", arguments=models) as server:
            for tenant in (shop, farm):
                tenant.await_current()
                tenant.describe("Edited.")
            database.sql(
                "UPDATE provisa_model_entries SET body = replace(body, 'As at first.', 'Edited.')"
            )
            service.put("farm", farm.document())
            seen = []
            for tenant in (shop, farm):
                tenant.await_current()
                for run in server.await_rest(tenant.org):
                    assert (run.status, run.trigger) == ("SUCCESS", "change")
                    seen += [json.dumps(run.tags), server.messages(run)]
    kept = [path.read_bytes() for path in server.folder.rglob("*") if path.is_file()]
    everything = b"".join([*kept, *map(str.encode, seen)])
    assert PASSWORD.encode() not in everything and service.secret.encode() not in everything
