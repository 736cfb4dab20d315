import json
import subprocess

from tests.conformance.shop import CUSTOMERS, ORDERS, STORES


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def test_a_plan_after_a_publish_is_empty_and_then_shows_an_edit_by_field(cli, shop):
    cli("publish", "shop.json")
    assert "No changes" in cli("plan", "shop.json", "--fail-on-widening").out
    shop.column(ORDERS, "amount")["description"] = "In euros."
    shop.hide(STORES)
    shop.save()
    status, out, _ = cli("plan", "shop.json", "--fail-on-widening")
    assert status == 0
    assert '[amount].description: "The amount of the record." -> "In euros."' in out
    assert f"- contract {STORES} (withheld)" in out
    assert "1 table withheld (not granted to the role: 1)" in out
    (target,) = json.loads(cli("plan", "shop.json", "--json").out)["targets"]
    assert {item["action"] for item in target["items"]} == {"change", "keep", "retire"}


def test_a_plan_leads_with_what_widens(cli, shop):
    shop.save("old.json")
    shop.column(CUSTOMERS, "canary_salary")["visible_to"] = ["*"]
    del shop.column(CUSTOMERS, "email")["masks"]
    shop["rls_rules"] = []
    shop.save()
    status, out, _ = cli("plan", "shop.json", "--against", "old.json", "--fail-on-widening")
    assert status == 1
    assert out.splitlines()[2:6] == [
        "Widens, in 3 places:",
        f"  ! {CUSTOMERS}.canary_salary: column shown",
        f"  ! {CUSTOMERS}.email: mask removed for support_agent",
        f"  ! {ORDERS}: row rule removed for analyst",
    ]


def test_a_new_alias_widens_nothing(cli, shop):
    shop.save("old.json")
    shop.column(CUSTOMERS, "email")["alias"] = "mail"
    shop.save()
    assert cli("plan", "shop.json", "--against", "old.json", "--fail-on-widening").status == 0


def test_a_plan_says_when_the_guard_would_trip(cli, shop):
    extra = [shop.add_table(f"extra_{n}") for n in range(6)]
    shop.save("old.json")
    for name in extra:
        shop.remove_table(name)
    shop.save()
    assert "6 of the 10 published tables" in cli("plan", "shop.json", "--against", "old.json").out


def test_a_pull_request_is_reviewed_against_a_git_ref_with_no_secrets(cli, shop):
    shop["catalogs"] = [
        {
            "id": "files",
            "provider": "openlineage",
            "endpoint": "${NO_URL}",
            "api_key": "${NO_KEY}",
            "domains": ["*"],
        }
    ]
    git("init")
    git("commit", "--allow-empty", "-m", "before the model")
    shop.save()
    git("add", ".")
    git("commit", "-m", "the model")
    shop.table(STORES)["description"] = "```\n@everyone <b>\x1b[2J"
    shop.save()
    status, out, _ = cli("plan", "shop.json", "--against", "HEAD", "--markdown")
    assert status == 0
    assert "Nothing widens." in out and "1 to change" in out
    assert "\n````diff\n" in out and "\x1b" not in out
    assert "table shown" in cli("plan", "shop.json", "--against", "HEAD~1").out
    assert "neither a file nor a git ref" in cli("plan", "shop.json", "--against=--all").err
    assert cli("plan", "shop.json").status == 2
