"""What the commands say of a warehouse target."""

import shutil

import pytest

from provisa_dagster.cli.main import main
from tests.conformance.shop import STORES, masked_for
from tests.servers.harness import ROLE

STAY_LIVE = "its shares stay live"


@pytest.fixture
def cli(account, capfd):
    def run(command, *arguments):
        account.view.prepare(account.model)
        status = main([command, account.org().model, "--org", account.org_id, *arguments])
        return status, "".join(capfd.readouterr())

    return run


def test_widening_is_foretold_refused_and_then_allowed(account, cli):
    account.model.column(STORES, "city")["masks"] = masked_for(ROLE)
    assert cli("publish")[0] == 0
    old = shutil.copy(account.model_file, account.model_file.with_name("old.json"))
    account.model.column(STORES, "city")["masks"] = []
    for arguments in ((), ("--against", str(old))):
        status, said = cli("plan", "--fail-on-widening", *arguments)
        assert (status, f"Waits for --allow-widening:\n  ! {STORES}.city" in said) == (1, True)
    status, said = cli("publish")
    assert (status, f"{STORES}.city: it is no longer masked" in said) == (1, True)
    assert cli("publish", "--allow-widening")[0] == 0
    assert account.columns(STORES) == ["city", "id"]


def test_a_plan_prints_the_same_sql_with_the_password_or_the_url_unset(account, cli):
    account.target["landed"] = {"role": ROLE}
    assert cli("publish")[0] == 0
    account.model.table(STORES)["description"] = "Where we sell."
    account.fake.forget_requests()
    status, script = cli("plan", "--sql")
    assert [line.split('"')[0] for line in script.splitlines() if line] == [
        *("-- ", "CREATE OR REPLACE SECURE VIEW ", "GRANT SELECT ON VIEW "),
        *("-- ", "COMMENT ON TABLE ", "COMMENT ON VIEW "),
    ]
    assert f"SQL:\n  {script.splitlines()[1]}\n" in cli("plan")[1]
    place = account.fake.engine_url().rpartition("@")[2]
    for url in (f"snowflake://u:${{NO_SUCH_PASSWORD}}@{place}", "${NO_SUCH_URL}", None):
        account.settings["federation_engine_url"] = url
        assert cli("plan", "--sql") == (0, script)
        assert cli("validate")[0] == 0
        status, said = cli("publish")
        assert (status, "federation_engine_url" in said) == (2, True)
    assert account.fake.requests == []


def test_a_target_that_is_disabled_or_removed_warns_until_it_is_retired(account, cli):
    assert cli("publish")[0] == 0
    old = shutil.copy(account.model_file, account.model_file.with_name("old.json"))
    assert STAY_LIVE not in cli("validate")[1]
    export = account.settings["metadata_export"]
    roleless = export | {"targets": [{"catalog": "horizon"}]}
    for changed in (roleless, export | {"enabled": False}, {}):
        account.settings["metadata_export"] = changed
        for command in (["validate"], ["plan"], ["plan", "--against", str(old)], ["publish"]):
            assert STAY_LIVE in cli(*command)[1], command
    assert account.names() == account.due()
    assert cli("retire", "--catalog", "horizon", "--yes")[0] == 0
    assert account.names() == []
    assert STAY_LIVE not in cli("plan")[1]
