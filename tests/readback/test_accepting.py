"""Pulling, accepting and locking, judged by what the catalogs hold after the next publish."""

import io

import pytest
import yaml

from provisa_dagster.orgs.effective import OrgLoader, load_org
from provisa_dagster.publish.snapshots import Snapshots
from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, name_of, tag
from tests.readback.desk import SECRET, held

OURS = "People who have bought from us."
THEIRS = "Everyone with a settled order."


def rule_on_tag(tag_id):
    return {"tag_id": tag_id, "role_id": "analyst", "filter": "id > 0", "description": "Some."}


def test_an_accepted_and_locked_edit_stays_and_reaches_the_second_catalog(desk):
    assert desk.changes() == {}
    desk.wide.edit_description(CUSTOMERS, THEIRS)
    desk.wide.tag_column(CUSTOMERS, "birth_year", "PII.Sensitive")
    shown = desk.pull().out
    assert all(each in shown for each in (OURS, THEIRS, "tag of birth_year", "PII.Sensitive"))
    assert "narrow (role catalog_reader), which sees less" in shown

    desk.pull("--accept", "all", "--lock", "--yes")
    desk.publish()
    assert held(desk.wide).description == THEIRS
    assert held(desk.narrow).description == THEIRS
    assert "PII.Sensitive" in held(desk.narrow, column="birth_year").tags
    assert desk.changes() == {}

    desk.wide.edit_description(CUSTOMERS, "Edited again.")
    desk.publish()
    assert held(desk.wide).description == "Edited again."
    assert held(desk.narrow).description == THEIRS

    desk.pull("--unlock")
    desk.publish()
    assert held(desk.wide).description == THEIRS

    desk.run("pull", "--undo", "all")
    desk.publish()
    assert held(desk.wide).description == held(desk.narrow).description == OURS
    assert held(desk.narrow, column="birth_year").tags == ()
    assert list(desk.changes()) == ["PII.Sensitive"]
    actions = [(each["action"].removeprefix("readback."), each["subject"]) for each in desk.audit()]
    assert actions == [(each, CUSTOMERS) for each in ("accept", "lock", "unlock", "undo")]
    assert f"description of the table: {THEIRS}" in desk.audit()[0]["detail"]["values"]


def test_only_what_is_named_and_agreed_to_is_accepted(desk, monkeypatch):
    desk.wide.edit_description(CUSTOMERS, THEIRS)
    desk.wide.edit_column_description(CUSTOMERS, "email", "Where receipts go.")
    wanted = desk.changes()["Where receipts go."]["id"]
    monkeypatch.setattr("sys.stdin", io.StringIO("no\nyes\n"))
    declined = desk.pull("--accept", wanted, status=2)
    assert "flows to    narrow" in declined.out
    assert "overwrites 1 description not accepted" in declined.err
    assert desk.accepted() == []
    desk.pull("--accept", wanted)
    desk.publish()
    assert held(desk.narrow, column="email").description == "Where receipts go."
    assert held(desk.wide).description == OURS


def test_with_nothing_to_accept_a_lock_asks_no_question(desk):
    assert "[y/N]" not in desk.pull("--accept", "all", "--lock").err
    desk.wide.edit_description(CUSTOMERS, THEIRS)
    desk.publish()
    assert held(desk.wide).description == THEIRS


def test_text_that_was_edited_after_the_pull_is_not_accepted_unseen(desk):
    desk.wide.edit_description(CUSTOMERS, THEIRS)
    seen = desk.changes()[THEIRS]["id"]
    desk.wide.edit_description(CUSTOMERS, "Something else.")
    assert "pull again" in desk.pull("--accept", seen, "--yes", status=2).err
    assert desk.accepted() == []


def test_a_later_description_takes_the_place_of_an_accepted_one(desk):
    for text in ("First.", "Second.", "First."):
        desk.wide.edit_description(CUSTOMERS, text)
        desk.pull("--accept", "descriptions", "--yes")
        assert desk.accepted() == [text]


def test_text_that_names_what_a_narrower_catalog_lacks_needs_consent(desk):
    telling = f"Ranked by {SECRET}."
    desk.wide.edit_description(CUSTOMERS, telling)
    desk.wide.tag_column(CUSTOMERS, "email", f"Joins.{SECRET}")
    desk.wide.edit_column_description(CUSTOMERS, SECRET, f"The {SECRET}, before tax.")
    changes = desk.changes()
    assert changes[telling]["flows"][0]["discloses"] == [SECRET]
    assert changes[f"The {SECRET}, before tax."]["flows"] == []

    refused = desk.pull("--accept", changes[telling]["id"], "--yes", status=2)
    assert f"names {SECRET}, withheld from narrow" in refused.err
    assert desk.pull("--accept", "all", "--lock", "--yes").err.count("not taken") == 2
    desk.publish()
    assert desk.accepted() == [f"The {SECRET}, before tax."]
    assert SECRET not in desk.fakes["narrow"].received_text()

    desk.pull("--accept", "descriptions", "--allow-disclosure", "--yes")
    desk.publish()
    assert held(desk.narrow).description == telling
    assert SECRET in desk.audit()[-1]["detail"]["disclosed"][0]
    assert f"names {SECRET}" in desk.run("validate").err


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("Stewardship.Technical", "withholds a column"),
        ("Stewardship.seasonal", "a row rule uses"),
        ("Stewardship.masked", "is a signal"),
    ],
)
def test_a_tag_that_would_govern_is_not_taken(desk, name, why):
    desk.model["rls_rules"].append(rule_on_tag("seasonal"))
    desk.wide.tag_column(CUSTOMERS, "email", name)
    assert why in desk.pull("--accept", "all", "--yes").err
    assert why in desk.pull("--accept", desk.changes()[name]["id"], "--yes", status=2).err
    assert desk.accepted() == []


def test_an_accepted_tag_is_set_aside_once_a_row_rule_uses_it(desk):
    desk.wide.add_tag(CUSTOMERS, "Seasonal")
    desk.pull("--accept", "tags", "--yes")
    desk.publish()
    assert held(desk.narrow).tags == ("seasonal",)
    desk.model["rls_rules"].append(rule_on_tag("seasonal"))
    desk.publish()
    assert held(desk.narrow).tags == ()
    assert "rls_restricted" not in {each.kind for each in held(desk.narrow).signals}
    assert "is not used: a row rule uses" in desk.run("validate").err


def test_a_lock_does_not_delay_withholding(desk):
    desk.wide.edit_column_description(CUSTOMERS, "birth_year", "As declared.")
    desk.pull("--accept", "all", "--lock", "--yes")
    desk.pull("--lock", table=STORES)
    desk.model.column(CUSTOMERS, "birth_year")["visible_to"] = ["analyst"]
    for column in desk.model.table(STORES)["columns"]:
        column["visible_to"] = ["analyst"]
    desk.publish()
    for gone in ("birth_year", "As declared.", "Our branches."):
        assert gone not in desk.wide.text() + desk.narrow.text()


def test_a_link_reaches_other_catalogs_only_while_the_model_approves_its_term(desk):
    other = desk.add("other", "openmetadata")
    desk.wide.link_term(CUSTOMERS, "email", "city")
    desk.pull("--accept", "terms", "--yes")
    desk.publish()

    def links():
        (email,) = (each for each in other.entity(CUSTOMERS)["columns"] if each["name"] == "email")
        return [each for each in email["tags"] if each["source"] == "Glossary"]

    assert [each["tagFQN"].rpartition(".")[2] for each in links()] == ["city"]
    desk.model.hide(STORES, "city")
    desk.publish()
    assert "city" not in other.terms()
    assert links() == []


def test_each_decision_moves_the_revision_that_the_sensor_watches(desk):
    loader = OrgLoader(desk.save())
    desk.wide.edit_description(CUSTOMERS, THEIRS)
    seen = [loader.revision()]
    for step in (("--accept", "all", "--yes"), ("--lock",), ("--unlock",), ("--undo", "all")):
        desk.pull(*step)
        assert loader.revision() == loader.load().revision not in seen
        seen.append(loader.revision())


def test_a_later_edit_or_removal_in_the_model_is_pointed_out(desk):
    desk.wide.edit_description(STORES, THEIRS)
    desk.pull("--accept", "all", "--lock", "--yes", table="stores")
    assert "accepted" not in desk.run("validate").err
    desk.model.table(STORES)["description"] = "Newer."
    assert "hides a later edit" in desk.run("plan").out
    desk.model.remove_table(STORES)
    desk.publish()
    assert "no longer has this table" in desk.run("pull", "--accepted").out
    desk.pull("--undo", "all", table=STORES)
    desk.pull("--unlock", table=STORES)
    assert desk.run("pull", "--accepted").out == "Nothing is accepted or locked.\n"


def test_a_lock_to_a_catalog_that_was_renamed_is_pointed_out(desk):
    desk.pull("--lock")
    desk.model["catalogs"][0]["id"] = desk.model["metadata_export"]["targets"][0]["catalog"] = "new"
    assert "locked to wide, which is no longer a catalog" in desk.run("validate").err


def test_the_yaml_once_merged_publishes_what_the_accepted_values_did(desk):
    desk.model["members"] = [{"id": "pat", "email": "Pat.Doe@example.com"}]
    desk.model.table(CUSTOMERS)["owners"] = ["sam@example.com"]
    desk.wide.add_owner(CUSTOMERS, "pat.doe")
    desk.wide.edit_description(CUSTOMERS, "no: yes\n\n- 1.0")
    desk.wide.edit_column_description(CUSTOMERS, "id", "Für alle.")
    desk.wide.link_term(CUSTOMERS, "email", "city")
    for name in ("PII.Sensitive", "Kinds.PII", "Life.Deprecated"):
        desk.wide.tag_column(CUSTOMERS, "email", name)
    desk.pull("--accept", "all", "--yes")
    assert len(desk.accepted()) == 7

    def snapshot():
        return Snapshots().for_role(load_org(desk.save()).model, "steward").snapshot

    def in_any_order(table):
        return table.owners, table.description, [(c.description, {*c.tags}) for c in table.columns]

    before = snapshot()
    assert [each.id for each in before.table_named[CUSTOMERS].owners] == ["sam@example.com", "pat"]
    printed = yaml.safe_load(desk.run("pull", "--yaml").out)
    (entry,) = printed.pop("tables")
    for column in entry.pop("columns"):
        desk.model.column(name_of(entry), column["name"]).update(column)
    desk.model.table(name_of(entry)).update(entry)
    for section, entries in printed.items():
        desk.model[section] += entries
    assert desk.run("pull", "--yaml").out == "# Nothing to merge.\n"
    desk.run("pull", "--undo", "all")
    after = snapshot()
    assert list(map(in_any_order, after.tables)) == list(map(in_any_order, before.tables))
    assert (after.terms, after.tags) == (before.terms, before.tags)


def test_a_reference_in_a_catalogs_text_is_never_resolved(desk, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "hunter2")
    desk.wide.edit_description(CUSTOMERS, "See ${SHOP_PASSWORD}.")
    desk.pull("--accept", "all", "--yes")
    desk.publish()
    assert held(desk.narrow).description == "See ${SHOP_PASSWORD}."
    printed = desk.run("pull", "--yaml").out
    assert "is left out" in printed
    assert yaml.safe_load(printed) is None


def test_one_catalog_that_is_down_does_not_hide_the_others(desk):
    desk.add("other", "openmetadata")
    desk.publish()
    desk.wide.edit_description(ORDERS, THEIRS)
    desk.fakes["other"].faults.down = True
    result = desk.run("pull", "--table", "orders", status=1)
    assert THEIRS in result.out
    assert f"error: other: {ORDERS}: cannot reach" in result.err


def test_what_cannot_be_pulled_says_why(desk):
    desk.model["tag_assignments"].append(tag("technical", STORES, "id"))
    desk.model["tag_assignments"].append(tag("technical", STORES, "city"))
    desk.model.add_table("fresh")
    desk.model["catalogs"].append({"id": "out", "provider": "files", "path": "o", "domains": ["*"]})
    desk.model["metadata_export"]["targets"].append({"catalog": "out", "role": "steward"})
    assert "Did you mean 'customers'" in desk.pull(table="custmers", status=2).err
    assert "withheld from it" in desk.pull(table=STORES, status=2).err
    assert "publish it first" in desk.pull(table="fresh", status=1).err
    assert "is not locked" in desk.pull("--unlock", status=2).err
    for arguments, why in (
        (("--catalog", "out", "--table", "orders", "--lock"), "cannot be read back"),
        (("--table", "orders", "--accept", "all"), "needs --catalog"),
        (("--undo", "abc"), "no accepted value has the id abc"),
        (("--yaml", "--lock"), "--lock does not go with --yaml"),
        ((), "needs --table"),
    ):
        assert why in desk.run("pull", *arguments, status=2).err
    assert desk.audit() == []


def test_what_is_accepted_from_datahub_reaches_the_others_and_is_offered_by_none(desk):
    hub = desk.add("hub", "datahub")
    desk.publish()
    hub.edit_description(CUSTOMERS, THEIRS)
    hub.add_owner(CUSTOMERS, "pat")
    hub.tag_column(CUSTOMERS, "birth_year", "Confidential")
    desk.run("pull", "--table", CUSTOMERS, "--catalog", "hub", "--accept", "all", "--yes")
    desk.publish()
    for view in (hub, desk.wide, desk.narrow):
        assert held(view).description == THEIRS
        assert any("pat" in owner for owner in held(view).owners)
        assert "Confidential" in held(view, column="birth_year").tags
    assert desk.run("pull", "--table", CUSTOMERS).out.count("It says nothing that") == 3
    assert "birth_year  (hub: Confidential)\n" in desk.run("pull", "--classifications").out

    desk.run("pull", "--undo", "all")
    desk.publish()
    assert any("pat" in owner for owner in held(hub).owners), "the steward's own stays"
    assert not any("pat" in owner for owner in held(desk.wide).owners + held(desk.narrow).owners)
