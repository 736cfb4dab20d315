"""A catalog gets all that its role may read, and keeps nothing else."""

import json

import pytest

from tests.conformance.shop import (
    CUSTOMERS,
    MARKER,
    ORDERS,
    STORES,
    Shop,
    column,
    masked_for,
    name_of,
    row_rule,
)
from tests.conformance.trial import needs
from tests.make_model import make_model
from tests.publishing import about, warnings_of
from tests.servers.harness import ROLE
from tests.servers.view import Ability

# What the catalog was told of the customers table, other than its name.
CUSTOMER_DETAILS = ("bought from us", "loyalty", "gold, silver", "birth_year", "rank by spending")


def traces(catalog, *texts):
    readable = catalog.text()
    return [text for text in texts if text in readable]


def unmarked(name):
    return MARKER not in name.lower()


@pytest.fixture(params=[1, 2], ids="seed{}".format)
def generated(catalog, request):
    catalog.model = make_model(20, request.param)
    return catalog


def test_a_generated_model_arrives_whole_and_without_a_marker(generated):
    assert unmarked(json.dumps([item["body"] for item in generated.plan()["targets"][0]["items"]]))
    report = generated.publish()
    assert traces(generated, MARKER, "_00001") == ["_00001"]  # one table, to show the search works
    if generated.fake and generated.harness.over_http:
        assert unmarked(generated.fake.received_text())

    # What a view may share follows from its lineage, which the model does not spell out.
    shared_views = [
        name_of(table)
        for table in generated.model["tables"]
        if "view_sql" in table and generated.can(Ability.SHARES_ROWS)
    ]
    held = generated.names()
    left_out = [
        view for view in shared_views if about(warnings_of(report), view) and view not in held
    ]
    assert held == generated.due(without=left_out)
    if generated.can(Ability.COLUMNS):
        assert_columns_arrived(generated, shared_views)
    if generated.can(Ability.RELATIONSHIPS):
        assert sorted(generated.view.relationships()) == due_relationships(generated.model, held)
    if generated.can(Ability.TERMS):
        terms = [term["name"] for term in generated.model["glossary_terms"]]
        assert sorted(generated.view.terms()) == sorted(filter(unmarked, terms))
    if generated.can(Ability.LINEAGE):
        assert_edges_join_held_columns(generated)


def assert_columns_arrived(catalog, except_in):
    stated = {name_of(table): table["columns"] for table in catalog.model["tables"]}
    for table in catalog.view.tables():
        due = [
            column["name"]
            for column in stated[table.name]
            if unmarked(column["name"])
            and not (is_protected(column) and catalog.can(Ability.SHARES_ROWS))
        ]
        held = sorted(column.name for column in table.columns)
        assert table.name in except_in or held == sorted(due), table.name


def is_protected(column):
    return column.get("masks") or not unmarked(json.dumps(column.get("object_fields")))


def due_relationships(model, held):
    names = {table.get("alias", table["table"]): name_of(table) for table in model["tables"]}
    ends = [
        (names[relationship["source_table_id"]], names[relationship["target_table_id"]])
        for relationship in model["relationships"]
        if unmarked(relationship["id"])
    ]
    return sorted(pair for pair in ends if set(pair) <= set(held))


def assert_edges_join_held_columns(catalog):
    held = {
        (table.name, column.name) for table in catalog.view.tables() for column in table.columns
    }
    ends = {end for edge in catalog.view.lineage() for end in (edge[:2], edge[2:])}
    assert ends
    assert ends <= held


def test_no_rule_body_host_or_hidden_column_is_published(catalog):
    catalog.publish()
    assert traces(catalog, "customers", MARKER) == ["customers"]


@needs(Ability.COLUMNS)
def test_a_revoked_column_leaves_no_readable_trace(catalog):
    catalog.publish()
    assert traces(catalog, "loyalty")
    catalog.model.hide(CUSTOMERS, "loyalty_tier")
    catalog.publish()
    assert traces(catalog, "loyalty", "gold, silver", "rank by spending") == []
    assert catalog.columns(CUSTOMERS) == ["birth_year", "email", "id"]


@needs(Ability.COLUMNS)
def test_a_column_that_left_the_model_and_returns_withheld_leaves_no_readable_trace(catalog):
    columns = catalog.model.table(STORES)["columns"]
    columns.append(rent := column("monthly_rent"))
    catalog.publish()
    columns.remove(rent)
    catalog.publish()
    columns.append(rent)
    catalog.model.hide(STORES, "monthly_rent")
    catalog.publish()
    assert traces(catalog, "city", "monthly_rent") == ["city"]


@needs(Ability.RELATIONSHIPS)
def test_a_revoked_key_takes_its_relationship_along(catalog):
    catalog.publish()
    catalog.model.hide(ORDERS, "buyer_id")
    catalog.publish()
    assert catalog.view.relationships() == []
    assert traces(catalog, "buyer_id", "placed_by") == []


def test_a_revoked_table_leaves_no_readable_trace_and_can_be_granted_again(catalog):
    catalog.publish()
    before = catalog.holdings()
    catalog.model.hide(CUSTOMERS)
    report = catalog.publish()
    assert CUSTOMERS not in catalog.names()
    assert traces(catalog, "placed_by", *CUSTOMER_DETAILS) == []
    if traces(catalog, "customers") or catalog.can(Ability.HISTORY):
        assert about(warnings_of(report), CUSTOMERS), "what the catalog cannot forget is not told"
    catalog.model = Shop()
    catalog.publish()
    assert catalog.holdings() == before


@pytest.mark.parametrize("schema", ["public", "alone"])
def test_a_table_that_left_the_model_and_returns_withheld_leaves_no_readable_trace(catalog, schema):
    columns = [column("id"), column("severance_pay")]
    name = catalog.model.add_table("layoffs", columns, schema=schema)
    catalog.publish()
    catalog.model.remove_table(name)
    catalog.publish()
    assert catalog.publish().targets[0].retired == 0
    catalog.model.add_table("layoffs", columns, schema=schema)
    catalog.model.hide(name)
    catalog.publish()
    assert catalog.names() == catalog.due(without=[name])
    assert traces(catalog, "severance_pay") == []
    assert catalog.publish().targets[0].retired == 0


@needs(Ability.MARKS | Ability.DELETE_TABLE)
def test_a_table_that_a_steward_deleted_is_emptied_when_revoked_even_with_no_store(catalog):
    catalog.publish()
    catalog.view.delete_table(CUSTOMERS)
    catalog.lose_store()
    catalog.model.hide(CUSTOMERS)
    catalog.publish()
    assert traces(catalog, *CUSTOMER_DETAILS) == []


def test_a_mass_revocation_needs_no_consent(catalog):
    extra = [catalog.model.add_table(f"archive_{number}") for number in range(8)]
    catalog.publish()
    for name in extra:
        catalog.model.table(name)["draft"] = True
    catalog.publish()
    assert catalog.names() == catalog.due(without=extra)


@needs(Ability.MARKS)
def test_a_table_revoked_after_the_store_was_lost_leaves_no_readable_trace(catalog):
    catalog.publish()
    catalog.lose_store()
    catalog.model.hide(CUSTOMERS)
    catalog.publish()
    assert CUSTOMERS not in catalog.names()
    assert traces(catalog, *CUSTOMER_DETAILS) == []


@needs(Ability.MARKS, fake=True)
def test_a_revoked_table_that_a_restore_brought_back_is_emptied_again(catalog):
    catalog.publish()
    backup = catalog.fake.save()
    catalog.model.hide(CUSTOMERS)
    catalog.publish()
    catalog.fake.restore(backup)
    assert CUSTOMERS in catalog.names()
    catalog.publish()
    assert CUSTOMERS not in catalog.names()
    assert traces(catalog, *CUSTOMER_DETAILS) == []


@needs(http=True)
def test_a_revocation_lands_although_another_write_is_refused(catalog):
    catalog.publish()
    catalog.model.hide(CUSTOMERS)
    catalog.model.add_table("unwelcome")
    catalog.fake.faults.refuse_writes = "unwelcome"
    assert not catalog.try_publish().ok
    assert CUSTOMERS not in catalog.names()


@needs(Ability.SHARES_ROWS)
def test_a_newly_masked_column_and_a_newly_ruled_table_stop_being_shared(catalog):
    catalog.publish()
    catalog.model.column(STORES, "city")["masks"] = masked_for(ROLE)
    catalog.model["rls_rules"].append(row_rule(CUSTOMERS, ROLE))
    warnings = warnings_of(catalog.publish())
    assert catalog.columns(STORES) == ["id"]
    assert CUSTOMERS not in catalog.names()
    assert about(warnings, STORES)
    assert about(warnings, CUSTOMERS)


@needs(Ability.DELETE_TABLE)
def test_a_revocation_lands_although_a_steward_deleted_another_table(catalog):
    catalog.publish()
    catalog.view.delete_table(ORDERS)
    catalog.model.hide(CUSTOMERS)
    catalog.publish()
    assert CUSTOMERS not in catalog.names()
    assert ORDERS in catalog.names()
