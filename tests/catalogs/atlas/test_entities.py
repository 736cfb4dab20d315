"""What is particular to Atlas's entities, classifications and Processes."""

import json

from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, TOTALS, column, row_rule, tag
from tests.make_model import make_model
from tests.publishing import about, succeeded, warnings_of
from tests.servers.atlas.view import ends


def view_process(atlas):
    (end,) = ends(atlas.view.entity(TOTALS), "outputFromProcesses")
    return atlas.view.read([end["guid"]])[end["guid"]]


def their_table(atlas):
    database = atlas.view.named("rdbms_db", f"{atlas.org_id}/shop-db")
    link = {"db": {"typeName": "rdbms_db", "guid": database["guid"]}}
    return atlas.view.save("rdbms_table", f"{atlas.org_id}/shop-db/crm/leads", link)


def test_a_view_has_one_process_and_hand_drawn_lineage_survives(atlas):
    atlas.publish()
    process, view = view_process(atlas), atlas.view
    assert {each["displayText"] for each in ends(process, "inputs")} == {"customers", "orders"}
    assert set(process["attributes"]["description"].split(", ")) == {"UPPER", "SUM"}
    instance = view.save("rdbms_instance", f"crm@{atlas.org_id}", rdbms_type="mysql")
    database = view.save("rdbms_db", f"crm@{atlas.org_id}", {"instance": instance})
    leads = view.save("rdbms_table", f"leads@{atlas.org_id}", {"db": database}, name="leads")
    ours = [{key: each[key] for key in ("guid", "typeName")} for each in ends(process, "inputs")]
    view.save("Process", process["attributes"]["qualifiedName"], {"inputs": [*ours, leads]})
    stores = {"typeName": "rdbms_table", "guid": view.entity(STORES)["guid"]}
    view.save("Process", f"{atlas.org_id}/load", {"inputs": [leads], "outputs": [stores]})
    atlas.model.table(TOTALS)["view_sql"] = (
        "SELECT id AS buyer, 'new' AS standing, amount AS spent FROM public.orders"
    )
    atlas.publish()
    inputs = ends(view_process(atlas), "inputs")
    assert {each["displayText"] for each in inputs} == {"leads", "orders"}
    assert len(ends(view.entity(STORES), "outputFromProcesses")) == 1


def test_classifications_do_not_propagate_and_share_rules_and_values(atlas):
    atlas.model["rls_rules"].append(row_rule(ORDERS, "support_agent"))
    atlas.model["tags"].append({"id": "tier-1", "description": "Vital.", "applies_to": ["table"]})
    atlas.model["tag_assignments"].append(tag("tier-1", ORDERS) | {"reason": "Revenue."})
    atlas.publish()
    del atlas.model["tag_assignments"][-1]["reason"]
    atlas.publish()
    held = {each["typeName"]: each for each in atlas.view.entity(ORDERS)["classifications"]}
    assert [each["propagate"] for each in held.values()] == [False, False]
    stated = held["provisa_tag_tier.2D.1"]["attributes"]
    assert {key: value for key, value in stated.items() if value} == {"meaning": "Vital."}
    assert len(atlas.table(ORDERS).signals) == 2
    assert not atlas.view.entity(TOTALS).get("classifications")


def test_our_text_and_owner_follow_the_model_and_a_stewards_attribute_survives(atlas):
    atlas.model.table(STORES)["alias"] = "branches"
    atlas.publish()
    marks = atlas.view.entity(STORES)["customAttributes"]
    atlas.view.edit(STORES, custom=marks | {"costCentre": "42"}, comment="Checked.")
    del atlas.model.table(STORES)["description"], atlas.model.table(STORES)["alias"]
    atlas.model["domains"][0]["steward"] = "retail-steward@example.com"
    atlas.publish()
    held = atlas.view.entity(STORES)
    stated = [held["attributes"].get(n) for n in ("description", "displayName", "owner", "comment")]
    assert stated == [None, None, "retail-steward@example.com", "Checked."]
    assert held["customAttributes"]["costCentre"] == "42"


def test_a_database_that_holds_another_teams_table_is_left(atlas):
    atlas.publish()
    their_table(atlas)
    assert about(warnings_of(succeeded(atlas.retire())), "shop-db")
    assert atlas.names() == ["shop-db.crm.leads"]


def test_a_withheld_table_leaves_not_even_its_name_nor_a_column_dropped_earlier(atlas):
    atlas.publish()
    atlas.model.table(CUSTOMERS)["columns"].remove(atlas.model.column(CUSTOMERS, "birth_year"))
    atlas.publish()
    atlas.model.hide(CUSTOMERS)
    atlas.model.hide(TOTALS)
    atlas.publish()
    readable = atlas.text()
    assert "stores" in readable
    assert [name for name in ("customers", "birth_year", "order_totals") if name in readable] == []


def test_a_deletion_that_failed_after_the_emptying_is_finished_later(faked):
    faked.publish()
    faked.model.hide(STORES)
    faked.fake.faults.refuse_writes = "bulk?guid="
    assert about(faked.try_publish().errors, STORES)
    faked.fake.heal()
    faked.publish()
    assert faked.names() == faked.due(without=[STORES])


def test_an_existing_type_is_left_alone_and_what_it_lacks_is_told(faked):
    theirs = {"name": "provisa_tag_audited", "description": "Ours now.", "attributeDefs": []}
    faked.view.call("POST", "/types/typedefs", json={"classificationDefs": [theirs]})
    (warning,) = about(warnings_of(faked.publish()), "provisa_tag_audited")
    assert "meaning" in warning
    assert faked.view.call("GET", "/types/classificationdef/name/provisa_tag_audited") == theirs
    assert faked.table(STORES).tags == ("audited",)


def test_what_does_not_fit_the_document_is_named(faked):
    faked.model["data_products"][1]["usage"] = "語" * 11_000
    (warning,) = about(warnings_of(faked.publish()), STORES)
    assert warning.endswith("product")
    document = json.loads(faked.view.entity(STORES)["attributes"]["userDescription"])
    assert document["domain"]["id"] == "sales"


def test_long_names_are_read_in_several_requests(faked):
    for number in range(20):
        faked.model.add_table(f"{'売上' * 50}{number}", [column("id")])
    faked.publish()
    assert faked.names() == faked.due()


def test_a_reconcile_writes_nothing_and_needs_few_requests(faked):
    faked.model = make_model(40, 1)
    faked.publish()
    assert len(faked.fake.requests) <= 80
    faked.fake.forget_requests()
    faked.publish()
    assert faked.fake.writes == []
    assert len(faked.fake.requests) <= 40


def test_a_lost_store_retires_everything_while_search_lags(faked):
    faked.fake.index_lags = True
    faked.publish()
    faked.lose_store()
    succeeded(faked.retire())
    assert [each.name for each in faked.fake.state.entities.values() if each.active] == []


def test_a_lost_store_finds_a_withheld_table_and_its_lineage_while_search_lags(faked):
    faked.fake.index_lags = True
    faked.publish()
    faked.lose_store()
    faked.model.hide(CUSTOMERS)
    faked.publish()
    assert CUSTOMERS not in faked.names()
    assert "loyalty_tier" not in faked.view.text()
