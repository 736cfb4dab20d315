"""Saved settings, and how they lie over the files."""

from concurrent.futures import ThreadPoolExecutor

from provisa_dagster.catalogs.registry import provider_names
from provisa_dagster.orgs.outline import outline_of
from provisa_dagster.orgs.served import served_loader
from tests.serving.tenant import READER

EXPORT = "/admin/metadata-export"
MAIN = "/admin/catalogs/main"
FOLDER = {"provider": "files", "path": "out", "domains": ["*"]}


def test_a_save_is_refused_whole_with_each_field_at_fault(api):
    before = api.get(EXPORT)["config"]
    edit = {
        "deadline_seconds": 60,
        "reconcile_cron": "hourly",
        "targets": [{"catalog": "main", "role": "catalog_raeder"}, {"catalog": "mian"}],
    }
    faults = api.refused("PUT", EXPORT, edit)
    assert list(faults) == [
        "metadata_export.reconcile_cron",
        "metadata_export.targets[0].role",
        "metadata_export.targets[1].catalog",
    ]
    assert READER in faults["metadata_export.targets[0].role"]
    assert "metadata_export" in api.refused("PUT", EXPORT, {"targets": []})
    assert "enabled" in api.refused("PUT", EXPORT, {"enable": True})["metadata_export.enable"]
    new = {"id": "new", "provider": "openlineage", "domains": ["sails"], "tokn": "x"}
    assert set(api.refused("POST", "/admin/catalogs", new)) == {
        f"catalogs.new.{key}" for key in ("domains[0]", "tokn", "endpoint")
    }
    assert api.get(EXPORT)["config"] == before
    assert api.get("/admin/audit") == []


def test_a_save_moves_the_revision_and_the_schedule_and_a_reset_moves_them_back(api):
    loader = served_loader("shop")
    first = loader.revision()
    api.call("POST", "/admin/catalogs", FOLDER | {"id": "docs"}, status=201)
    targets = [{"catalog": "docs", "role": READER}]
    api.call("PUT", EXPORT, {"reconcile_cron": "5 4 * * *", "targets": targets})
    outline = outline_of("shop", loader)
    assert (outline.cron, outline.providers) == ("5 4 * * *", {"docs": "files"})
    assert first != loader.revision() == loader.load().revision
    assert "target" in api.refused("DELETE", "/admin/catalogs/docs")["catalogs.docs"]
    api.call("POST", f"{EXPORT}/reset")
    api.call("DELETE", "/admin/catalogs/docs")
    assert loader.revision() == first


def test_every_command_uses_what_is_saved_and_says_what_it_hides(api, shop, cli):
    api.call("PUT", EXPORT, {"targets": [{"catalog": "main", "role": "auditor"}]})
    api.call("PUT", MAIN, {"retries": 1, "domains": ["*"]})
    assert (api.get(EXPORT)["hides"], api.get(MAIN)["hides"]) == (["targets"], ["retries"])
    for command in ("plan", "validate", "check", "publish"):
        result = cli(command, str(shop.file), "--org", "shop")
        said = result.out + result.err
        assert result.status == 0, said
        assert "metadata_export.targets: saved" in said and "catalogs.main.retries: saved" in said
        assert "domains: saved" not in said
    assert shop.holds("main") == {}
    assert api.get("/admin/audit")[0]["actor"].startswith("command line")


def test_a_files_catalog_can_be_removed_and_brought_back(api):
    api.call("PUT", EXPORT, {"enabled": False, "targets": []})
    assert api.call("DELETE", MAIN) == {"catalogs": [], "removed": ["main"], "problems": []}
    assert api.call("POST", f"{MAIN}/reset")["catalogs"][0]["origin"] == "file"


def test_changes_to_a_files_catalog_lapse_with_it(api, shop, fakes):
    api.call("PUT", MAIN, {"retries": 2})
    shop.catalogs = {"docs": fakes.folder()}
    shop.catalog_settings = {}
    shop.save()
    listed = api.get("/admin/catalogs")
    assert ([each["id"] for each in listed["catalogs"]], listed["problems"]) == (["docs"], [])


def test_of_concurrent_edits_to_one_version_exactly_one_is_saved(api):
    for path, key in ((EXPORT, "deadline_seconds"), (MAIN, "timeout_seconds")):
        config = api.get(path)["config"]

        def put(number, path=path, config=config, key=key):
            return api.client.put(path, json=config | {key: number}).status_code

        with ThreadPoolExecutor(6) as pool:
            statuses = dict(zip(range(10, 16), pool.map(put, range(10, 16)), strict=True))
        assert sorted(statuses.values()) == [200] + [409] * 5
        assert statuses[api.get(path)["config"][key]] == 200


def test_concurrent_edits_to_different_catalogs_are_all_kept(api):
    def add(name):
        api.call("PUT", f"/admin/catalogs/{name}", FOLDER | {"path": name})

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add, "abcdef"))
    assert {each["id"] for each in api.get("/admin/catalogs")["catalogs"]} == {*"abcdef", "main"}


def test_an_edit_of_the_file_or_of_a_credential_is_a_concurrent_edit(api, shop):
    export, catalog = api.get(EXPORT)["config"], api.get(MAIN)["config"]
    api.call("PUT", MAIN, {"api_key": "another-key"})
    api.call("PUT", MAIN, catalog, status=409)
    api.call("PUT", EXPORT, export | {"api_key": "a-third-key"}, status=409)
    api.call("PUT", EXPORT, {"enabled": True, "version": export["version"]})
    shop.export["reconcile_cron"] = "1 1 * * *"
    shop.save()
    api.call("PUT", EXPORT, export, status=409)


def test_settings_that_the_model_broke_can_be_read_and_mended_one_by_one(api, shop):
    shop.model["domains"].append({"id": "hr"})
    shop.save()
    for name in "ab":
        api.call("PUT", f"/admin/catalogs/{name}", FOLDER | {"path": name, "domains": ["hr"]})
    shop.model["domains"].pop()
    shop.save()
    assert len(api.get(EXPORT)["problems"]) == 2
    assert list(api.refused("PUT", "/admin/catalogs/a", {"path": "c"})) == ["catalogs.a.domains[0]"]
    api.call("PUT", "/admin/catalogs/a", {"domains": ["sales"]})
    assert api.call("DELETE", "/admin/catalogs/b")["problems"] == []


def test_provisas_own_keys_set_up_and_edit_a_sole_target(api, shop, marquez):
    shop.catalogs, shop.export = {}, {"enabled": False}
    shop.save()
    refusal = api.call("POST", f"{EXPORT}/publish", status=400)
    assert refusal["code"] == "metadata_export.disabled"
    flat = {"provider": "openlineage", "endpoint": marquez.url, "api_key": marquez.secret}
    saved = api.call("PUT", EXPORT, flat | {"enabled": True, "role": READER, "entra_client_id": ""})
    assert (saved["success"], saved["provider"], saved["enabled"]) == (True, "openlineage", True)
    health = api.call("POST", f"{EXPORT}/health")
    assert (health["ok"], health["provider"], "error" in health) == (True, "openlineage", False)
    shown = api.get(EXPORT)
    assert {"entitled", "required_tier", "providers", "config", "last_publish"} <= shown.keys()
    assert (shown["config"]["api_key_set"], shown["config"]["endpoint"]) == (True, marquez.url)
    api.call("PUT", EXPORT, shown["config"] | {"api_key": ""})
    assert not api.get(EXPORT)["config"]["api_key_set"]
    assert "refused the credential" in api.call("POST", f"{EXPORT}/health")["error"]


def test_the_audit_log_says_who_changed_which_setting(api):
    api.sign_in(name="deploys")
    api.call("PUT", MAIN, {"retries": 3, "api_key": "another-key"})
    newest, oldest = api.get("/admin/audit")
    assert (newest["action"], newest["subject"]) == ("catalog.save", "main")
    assert newest["actor"] == f"deploys (token {oldest['subject']})"
    assert newest["changes"] == [
        {"setting": "catalogs.main.retries", "before": 0, "after": 3},
        {"setting": "catalogs.main.api_key", "before": "set", "after": "replaced"},
    ]
    assert api.get("/admin/audit", before=newest["id"]) == [oldest]


def test_each_provider_has_a_form_that_marks_its_credentials(api):
    forms = {each["name"]: each for each in api.get("/admin/providers")}
    assert {"files", "openlineage"} <= forms.keys() <= set(provider_names())
    lineage = forms["openlineage"]
    assert set(lineage["credentials"]) == {"api_key", "token", "proxy"}
    assert set(lineage["address_keys"]) == {"endpoint", "proxy", "ca_bundle"}
    assert lineage["catalog_schema"]["properties"]["token"]["writeOnly"]
    for form in forms.values():
        for key, schema in form["catalog_schema"]["properties"].items():
            if key.endswith(("secret", "password", "token", "_key", "_json")):
                assert schema.get("writeOnly"), (form["name"], key)


def test_a_crons_next_times_are_in_its_own_zone(api):
    times = api.get("/admin/cron", cron="30 6 * * *", timezone="Asia/Tokyo", count=2)["next"]
    assert [each[10:] for each in times] == ["T06:30:00+09:00"] * 2 and times[0] < times[1]
    assert "five-field" in str(api.refused("GET", "/admin/cron?cron=0 0 30 2 *"))
