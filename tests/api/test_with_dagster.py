"""The API as `serve` starts it, with Dagster's own daemon behind it."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.serving.server import Server, eventually
from tests.serving.tenant import READER

pytestmark = [pytest.mark.live, pytest.mark.timeout(1500)]


def test_a_saved_target_is_armed_and_twenty_publishes_get_true_answers(tmp_path, shop, fakes):
    own = fakes.marquez()
    own.secret = "saved-secret-91b2d4"
    with Server(tmp_path / "server", {"shop": shop.file}) as server:
        made = server.start_cli("tokens", "create", "--org=shop", "--right=org_settings")
        token = made.communicate()[0].strip()
        headers = {"Authorization": f"Bearer {token}"}
        with httpx.Client(
            base_url=server.url, headers=headers, timeout=900, trust_env=False
        ) as api:
            # With one connection each, two requests at once would be two publishes at once.
            entry = own.settings()["catalogs"][0] | {"id": "own", "connections": 1}
            api.post("/admin/catalogs", json=entry).raise_for_status()
            export = {
                "reconcile_cron": "0 0 1 7 *",
                "targets": [{"catalog": "own", "role": READER}],
            }
            own.faults.refuse_writes, own.latency_ms = "t2", 200
            api.put("/admin/metadata-export", json=export).raise_for_status()

            def publish(_):
                return api.post("/admin/metadata-export/publish").raise_for_status().json()

            with ThreadPoolExecutor(20) as pool:
                calls = pool.map(publish, range(20))
                steps = eventually(
                    lambda: api.get("/admin/progress").json()["targets"], "progress", seconds=900
                )
                partial = list(calls)
                own.heal()
                whole = list(pool.map(publish, range(20)))

        assert {each["catalog"] for each in steps} <= {"main", "own"}
        assert [[e["asset"] for e in each["errors"]] for each in partial] == [["db.public.t2"]] * 20
        assert [(each["ok"], each["total_published"]) for each in whole] == [(True, 4)] * 20
        assert own.peak_concurrency == 1
        shop.catalogs["own"] = own
        assert shop.holds("own") == shop.should_hold("own")

        command = server.start_cli("metadata", "export", "--api", server.url, "--token", token)
        assert command.communicate()[0].startswith("ok: published 4 assets")
        runs = {run.id: run for run in server.await_rest("shop")}
        assert {each["run_id"] for each in (*partial, *whole)} <= runs.keys()
        assert whole[0]["run_url"] == f"{server.ui_url}/runs/{whole[0]['run_id']}"
        eventually(
            lambda: server.schedules().get("reconcile_shop", [""])[0] == "0 0 1 7 *", "the new cron"
        )
    kept = b"".join(each.read_bytes() for each in server.folder.rglob("*") if each.is_file())
    assert b"db.public.t2" in kept
    assert own.secret.encode() not in kept and token.encode() not in kept
