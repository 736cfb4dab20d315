"""Schemas, views and shares: what lands where, and what is left alone."""

from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, column, tag
from tests.publishing import about, succeeded, warnings_of
from tests.servers.faults import REFUSED
from tests.servers.unity_catalog.view import ticked


def planned_sql(unity):
    return unity.plan()["targets"][0]["sql"]


def test_product_fields_and_rules_become_tags_with_legal_keys(unity):
    unity.publish()
    tags = unity.view.tags(f"{unity.org_id}_trade")
    assert tags[None, None] == {
        "provisa_product_owner": "steward",
        "provisa_product_version": "1.0.0",
        "provisa_product_status": "active",
    }
    rule = f"rls:provisa://{unity.org_id}/sales/tables/orders:analyst"
    assert tags["orders", None] == {"provisa_governance_rls_restricted": rule}
    assert list(tags["customers", "email"]) == ["provisa_governance_masked"]
    assert unity.shared() == ["customers", "orders", "stores"]


def test_plan_prints_what_a_publish_sends_and_an_unchanged_model_sends_nothing(unity):
    planned = planned_sql(unity)
    assert unity.fake.requests == []
    assert sorted(unity.ddl_of_a_publish()) == sorted(planned) != []
    assert planned_sql(unity) == unity.ddl_of_a_publish() == []
    unity.lose_store()
    assert unity.ddl_of_a_publish() == []

    unity.model.table(ORDERS)["columns"].pop()
    unity.model.table(CUSTOMERS)["description"] = "Our buyers."
    planned = planned_sql(unity)
    assert sorted(unity.ddl_of_a_publish()) == sorted(planned) != []


def test_the_sql_of_a_plan_can_be_run_by_hand(unity):
    unity.publish()
    unity.model.remove_table(STORES)
    unity.model.hide(CUSTOMERS, "loyalty_tier")
    for statement in planned_sql(unity):
        unity.view.sql(statement)
    assert unity.shared() == ["customers", "orders"]
    assert unity.ddl_of_a_publish() == []


def test_grants_and_a_stewards_words_outlive_a_new_query_and_a_new_name(unity):
    del unity.model.column(STORES, "city")["description"]
    unity.publish()
    view = ticked(unity.view.view_of(STORES))
    unity.view.sql(f"GRANT SELECT ON VIEW {view} TO analysts")
    unity.view.sql(f"COMMENT ON COLUMN {view}.city IS 'The nearest.'")
    unity.view.sql(f"ALTER TABLE {view} ALTER COLUMN city SET TAGS ('checked' = 'yes')")
    unity.model.table(STORES)["columns"].append(column("opened_on"))
    unity.model.table(STORES)["alias"] = "Branch Offices"
    unity.publish()
    held = unity.held("outlets", "branch_offices")
    assert held.grants == ["analysts"]
    assert (held.column("city").comment, held.column("city").tags) == (
        "The nearest.",
        {"checked": "yes"},
    )
    assert unity.shared() == ["branch_offices", "customers", "orders"]


def test_a_grant_does_not_pass_to_another_table_with_the_name(unity):
    unity.publish()
    unity.view.sql(f"GRANT SELECT ON VIEW {ticked(unity.view.view_of(ORDERS))} TO analysts")
    unity.model.remove_table(ORDERS)
    unity.model["tables"] = [each for each in unity.model["tables"] if "view_sql" not in each]
    unity.model.update(relationships=[], rls_rules=[])
    unity.model.table(CUSTOMERS)["alias"] = "orders"
    unity.publish()
    assert unity.names() == [CUSTOMERS, STORES]
    assert unity.held("trade", "orders").grants == []
    assert unity.shared() == ["orders", "stores"]


def test_awkward_business_names_stay_apart_and_can_be_retired(unity):
    aliases = ("net sales", "net_sales", "Net-Sales", "v1.2", "売上", "データ", "o'clock")
    tables = {alias: unity.model.add_table(f"t#{n}?%") for n, alias in enumerate(aliases)}
    for alias, table in tables.items():
        unity.model.table(table)["alias"] = alias
    warnings = warnings_of(unity.publish())
    assert unity.names() == unity.due()
    assert unity.view.view_of(tables["net_sales"]).endswith(".net_sales")
    assert [a for a in aliases if about(warnings, tables[a])] == ["net sales", "Net-Sales"]
    unity.lose_store()
    succeeded(unity.retire())
    assert unity.view.schemas() == unity.view.shares() == []


def test_a_table_that_is_not_or_cannot_be_landed_is_named(unity):
    illegal = unity.model.add_table("net sales")
    unity.view.prepare(unity.model)
    absent = unity.model.add_table("returns")
    unity.view.prepare = lambda model: None
    errors = unity.try_publish().errors
    assert "no space" in about(errors, illegal)[0]
    assert "__returns is not there" in about(errors, absent)[0]
    assert unity.names() == unity.due(without=[illegal, absent])


def test_a_member_that_is_not_in_delta_has_a_view_and_is_left_out_of_the_share(unity):
    for kind in ("parquet", "delta_lake"):
        unity.model["sources"].append({"id": f"{kind}-files", "type": kind, "path": "files"})
        unity.model.table(unity.model.add_table(kind))["source_id"] = f"{kind}-files"
    warnings = warnings_of(unity.publish())
    assert "not Delta" in about(warnings, "parquet-files.public.parquet")[0]
    assert unity.held("trade", "parquet").source == ("parquet_files", "public", "parquet")
    assert unity.shared() == ["customers", "delta_lake", "orders", "stores"]


def test_without_delta_share_the_shares_go_and_no_right_to_them_is_needed(unity):
    unity.publish()
    unity.target["delta_share"] = False
    unity.publish()
    assert unity.view.shares() == []
    unity.fake.allows_sharing = False
    unity.model.remove_table(STORES)
    unity.publish()
    assert unity.names() == unity.due()


def test_a_schema_or_share_that_we_did_not_create_is_never_taken_over(unity):
    unity.target["adopt"] = True
    unity.view.sql(f"CREATE SCHEMA main.{unity.org_id}_outlets COMMENT 'Theirs.'")
    unity.view.sql(f"CREATE SHARE {unity.org_id}_trade COMMENT 'Theirs.'")
    theirs = unity.view.schemas(), unity.view.shares()
    errors = unity.try_publish().errors
    assert "never taken over" in about(errors, "outlets")[0]
    assert "never taken over" in about(errors, "trade")[0]
    assert (unity.names(), unity.shared()) == ([CUSTOMERS, ORDERS], [])
    succeeded(unity.retire())
    assert (unity.view.schemas(), unity.view.shares()) == theirs


def test_a_share_keeps_what_someone_added_to_it(unity):
    unity.publish()
    unity.view.sql("CREATE SCHEMA main.maps")
    unity.view.sql("CREATE TABLE main.maps.regions (name string)")
    unity.view.sql(f"ALTER SHARE {unity.org_id}_outlets ADD TABLE main.maps.regions")
    assert "main.maps.regions" in about(warnings_of(succeeded(unity.retire())), "outlets")[0]
    assert unity.shared() == ["regions"]
    assert "sales team" not in unity.text()


def test_a_tag_that_cannot_be_held_is_a_warning_and_costs_no_view(unity):
    for name in ("cost-centre", "cost_centre"):
        unity.model["tags"].append({"id": name, "applies_to": ["table"]})
        unity.model["tag_assignments"].append(tag(name, STORES))
    unity.fake.refused = "provisa_governance_audited"
    warnings = " ".join(about(warnings_of(unity.publish()), STORES))
    assert REFUSED in warnings
    assert "another has the key provisa_governance_cost_centre" in warnings
    assert unity.table(STORES).tags == ("cost_centre",)
