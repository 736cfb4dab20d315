import json
from textwrap import dedent

import pytest

from provisa_dagster.orgs.effective import load_org
from provisa_dagster.orgs.listing import read_orgs
from provisa_dagster.orgs.org import Org
from provisa_dagster.problems import BadInput
from tests.conformance.shop import Shop

CATALOG = "{id: main, provider: openlineage, endpoint: 'http://catalog.test', domains: [sales]}"
TARGET = "{catalog: main, role: analyst}"


@pytest.fixture
def load(tmp_path):
    (tmp_path / "shop.json").write_text(json.dumps(Shop()))

    def load(settings):
        (tmp_path / "provisa.yaml").write_text(f"includes: [shop.json]\n{dedent(settings)}")
        return load_org(Org(str(tmp_path / "provisa.yaml")))

    return load


def settings(catalog=CATALOG, target=TARGET, export=""):
    return (
        f"catalogs: [{catalog}]\nmetadata_export: {{enabled: yes, targets: [{target}], {export}}}"
    )


def more(keys):
    return f"{CATALOG[:-1]}, {keys}}}"


def problems(load, text):
    with pytest.raises(BadInput) as refusal:
        load(text)
    return [str(problem).rpartition("/provisa.yaml")[2] for problem in refusal.value.problems]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            settings(more("timeout_secs: 3")),
            "timeout_secs: unknown setting. Did you mean 'timeout_s",
        ),
        (settings(more("timeout_seconds: soon")), ":2: catalogs[0].timeout_seconds: must be a"),
        (settings(more("auth_mode: basic")), "needs `username`"),
        (settings(more("token: abcdef")), "`token` is not sent unless"),
        (settings(CATALOG.replace("openlineage", "openlinage")), "Did you mean 'openlineage'?"),
        (
            settings(CATALOG.replace("endpoint: 'http://catalog.test',", "")),
            "endpoint: is required",
        ),
        (settings(CATALOG.replace("http://", "")), "endpoint: must be a URL"),
        (settings(CATALOG.replace("[sales]", "[]")), "domains: must not be empty"),
        (settings(CATALOG.replace("[sales]", "[sails]")), "unknown domain 'sails'. Did you mean"),
        (settings(f"{CATALOG}, {CATALOG}"), "two catalogs have the id 'main'"),
        (
            settings(f"{CATALOG}, {CATALOG.replace(' main', ' b')}"),
            "address and namespace of 'main'",
        ),
        (settings(target=f"{TARGET}, {TARGET}"), "two targets name the catalog 'main'"),
        (settings(target="{catalog: mane}"), ":3: metadata_export.targets[0].catalog: unknown"),
        (settings(target="{catalog: main, role: analist}"), "Did you mean 'analyst'?"),
        (settings(target="{catalog: main, rol: analyst}"), "Did you mean 'role'?"),
        (settings(target=""), "is enabled but has no `targets`"),
        (settings(export="reconcile_cron: '61 * * * *'"), "five-field cron"),
        (settings(export="reconcile_cron: '0 0 30 2 *'"), "five-field cron"),
        (settings(export="reconcile_timezone: Mars/Olympus"), "IANA time zone"),
        (settings(export="reconcile: daily"), "Did you mean 'reconcile_cron'?"),
        (settings(more("namespace: '${NOT_SET}'")), "NOT_SET is not set"),
        (settings(more("username: '${secret:name}'")), "would give the secret away"),
        ("catalogs: {main: {}}", "catalogs: must be a list"),
    ],
)
def test_each_fault_is_one_problem_with_its_place_and_remedy(load, text, expected):
    (problem,) = problems(load, text)
    assert expected in problem


def test_faults_of_the_model_and_of_the_settings_come_together(load):
    text = settings(more("retrys: 1"), "{catalog: main, role: nobody}")
    found = "\n".join(problems(load, f"{text}\ndomains: [{{id: x, parent_domain_id: lost}}]"))
    assert all(name in found for name in ("retrys", "nobody", "lost"))


@pytest.mark.parametrize(
    "keys", ["api_key: [hunter2]", "apikey: hunter2", "proxy: {user: hunter2}", "retries: hunter2"]
)
def test_no_problem_shows_a_value(load, keys):
    catalog = more(keys).replace("http://", "http://user:hunter2@")
    found = problems(load, settings(catalog))
    assert len(found) == 2
    assert "hunter2" not in "".join(found)


def test_a_credential_is_resolved_only_when_it_is_needed(load, monkeypatch):
    (target,) = load(settings(more("api_key: '${CATALOG_KEY}'"))).select(None)
    (problem,) = target.missing_credentials()
    assert "provisa.yaml:2: catalogs[0].api_key" in str(problem)
    monkeypatch.setenv("CATALOG_KEY", "hunter2")
    assert target.catalog.api_key.reveal() == "hunter2"
    assert "hunter2" not in repr(target) + target.catalog.model_dump_json()


def test_an_unset_address_stops_only_the_commands_that_need_it(load):
    (target,) = load(settings(CATALOG.replace("http://catalog.test", "${CATALOG_URL}"))).select(
        None
    )
    assert "CATALOG_URL is not set" in str(target.unset[0])


def test_the_older_form_is_one_catalog_of_all_domains_with_no_role(load):
    older = """
        metadata_export:
          enabled: true
          provider: openlineage
          endpoint: http://catalog.test/
          auth_mode: api_key
          api_key: ""
          entra_tenant_id: ""
          reconcile_cron: "5 * * * *"
    """
    effective = load(older)
    (target,) = effective.select(None)
    assert (target.id, target.catalog.domains, target.role) == ("openlineage", ("*",), None)
    assert target.provider.address == "http://catalog.test"
    assert effective.settings.export.reconcile_cron == "5 * * * *"
    assert load(f"{older}      role: analyst").select(None)[0].role == "analyst"
    (problem,) = problems(load, older.replace("http://catalog.test/", "nowhere"))
    assert problem.startswith(":6: ")


def test_the_older_form_switched_off_needs_no_provider(load):
    assert (
        load("metadata_export: {enabled: false, provider: '', timeout_seconds: 30}").select(None)
        == []
    )


def test_a_settings_file_replaces_the_models_keys_and_paths_start_beside_it(load, tmp_path):
    load(settings())
    (tmp_path / "prod").mkdir()
    file = tmp_path / "prod" / "settings.yaml"
    file.write_text(
        "catalogs: [{id: main, provider: files, path: out, domains: ['*']}]\n"
        "members: [{id: m1, email: steward@example.com, roles: [steward]}]"
    )
    effective = load_org(Org(str(tmp_path / "provisa.yaml"), "acme", str(file)))
    assert effective.select(None)[0].provider.address == str(tmp_path / "prod" / "out" / "acme")
    assert [member.id for member in effective.model.members] == ["m1"]


def test_the_orgs_file_gives_paths_from_its_folder_and_refuses_a_duplicate(tmp_path):
    file = tmp_path / "orgs.yaml"
    file.write_text("orgs:\n- {id: a, model: a.yaml, tier: premium}\n")
    assert read_orgs(file) == {"a": Org(str(tmp_path / "a.yaml"), "a", tier="premium", listed=True)}
    file.write_text("orgs:\n- {id: a, model: a.yaml}\n- {id: a, model: b.yaml}\n")
    with pytest.raises(BadInput, match=r"orgs.yaml:3: orgs\[1\].id: .*listed twice"):
        read_orgs(file)


def test_the_target_of_a_faulty_catalog_is_checked_down_to_its_nested_keys(load):
    catalog = "{id: main, provider: datahub, domains: [sales]}"
    target = "{catalog: main, attach: {shop-db: {service: a, shema: b}}}"
    missing, mistyped = problems(load, settings(catalog, target))
    assert "endpoint: is required" in missing
    assert "attach.shop-db.shema: unknown setting. Did you mean 'schema'?" in mistyped
