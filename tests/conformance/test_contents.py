"""After a publish, the catalog holds the model."""

import json

from tests.conformance.shop import CUSTOMERS, ORDERS, ROLES, STORES, TOTALS
from tests.conformance.trial import needs
from tests.publishing import about, warnings_of
from tests.servers.harness import ROLE
from tests.servers.view import Ability, Edge, Product, Relationship


def test_every_served_table_is_held_once(catalog):
    report = catalog.publish()
    assert catalog.names() == catalog.due()
    assert sum(report.targets[0].published.values()) > 0


def test_a_second_publish_duplicates_and_changes_nothing(catalog):
    catalog.publish()
    before, ids = catalog.holdings(), {table.name: table.id for table in catalog.view.tables()}
    report = catalog.publish()
    assert catalog.holdings() == before
    assert {table.name: table.id for table in catalog.view.tables()} == ids
    assert report.targets[0].retired == 0


@needs(Ability.COLUMNS)
def test_columns_are_held_with_their_types_and_descriptions(catalog):
    catalog.publish()
    assert catalog.columns(CUSTOMERS) == ["birth_year", "email", "id", "loyalty_tier"]
    for held in catalog.table(CUSTOMERS).columns:
        stated = catalog.model.column(CUSTOMERS, held.name)
        assert not catalog.can(Ability.COLUMN_TYPES) or held.type == stated["data_type"]
        assert not catalog.can(Ability.DESCRIPTIONS) or held.description == stated["description"]


@needs(Ability.SIGNALS)
def test_each_signal_reads_back_with_its_rule_and_roles(catalog):
    catalog.publish()
    tables = f"provisa://{catalog.org_id}/sales/tables"

    def signals(table):  # the built-in roles are not this case's concern
        return sorted(
            (s.kind, s.column, s.rule_id, s.restricted_roles & ROLES, s.exempt_roles & ROLES)
            for s in catalog.table(table).signals
        )

    assert signals(STORES) == []
    assert signals(ORDERS) == [
        ("rls_restricted", None, f"rls:{tables}/orders:analyst", {"analyst"}, ROLES - {"analyst"})
    ]
    mask = f"mask:{tables}/customers#field:email:0:constant"
    grant = f"visibility:{tables}/customers#field:birth_year"
    on_columns = [
        ("masked", "email", mask, {"support_agent"}, ROLES - {"support_agent"}),
        (
            "visibility_restricted",
            "birth_year",
            grant,
            ROLES - {ROLE, "steward"},
            {ROLE, "steward"},
        ),
    ]
    assert signals(CUSTOMERS) == (on_columns if catalog.can(Ability.COLUMNS) else [])


@needs(Ability.LINEAGE)
def test_lineage_joins_columns_by_their_declared_spelling(catalog):
    catalog.publish()
    assert sorted(catalog.view.lineage()) == [
        Edge(CUSTOMERS, "loyalty_tier", TOTALS, "standing"),
        Edge(ORDERS, "amount", TOTALS, "spent"),
        Edge(ORDERS, "buyer_id", TOTALS, "buyer"),
    ]


@needs(Ability.RELATIONSHIPS)
def test_relationships_are_held(catalog):
    catalog.publish()
    assert catalog.view.relationships() == [Relationship(ORDERS, CUSTOMERS)]


@needs(Ability.TERMS)
def test_approved_terms_are_held(catalog):
    catalog.publish()
    assert sorted(catalog.view.terms()) == ["city", "loyalty tier"]


@needs(Ability.PRODUCTS)
def test_products_are_held_with_their_members(catalog):
    catalog.publish()
    assert sorted(catalog.view.products()) == [
        Product("outlets", frozenset({STORES})),
        Product("trade", frozenset(catalog.due(without=[STORES]))),
    ]


@needs(Ability.CONTRACTS)
def test_contracts_read_back_valid(catalog, shared):
    from jsonschema.validators import validator_for  # its import would slow every collection

    schema = json.loads(shared("schemas/odcs/odcs-json-schema-v3.1.0.json").read_bytes())
    catalog.publish()
    contracts = catalog.view.contracts()
    assert contracts
    for contract in contracts:
        validator_for(schema)(schema).validate(contract)


@needs(Ability.STORED_ONLY)
def test_a_view_that_cannot_be_held_is_named_in_a_warning(catalog):
    assert about(warnings_of(catalog.publish()), TOTALS)


def test_a_plan_reaches_no_catalog_and_foretells_the_publish(catalog):
    def actions():
        return {item["action"] for item in catalog.plan()["targets"][0]["items"]}

    assert actions() == {"add"}
    if catalog.fake and catalog.harness.over_http:
        assert catalog.fake.requests == []
    assert catalog.names() == []
    catalog.publish()
    assert actions() == {"keep"}
    catalog.model.remove_table(STORES)
    assert "retire" in actions()
    assert STORES in catalog.names()


def test_a_check_passes_and_writes_nothing(catalog):
    catalog.view.prepare(catalog.model)
    (health,) = catalog.check().values()
    assert health.ok, health.message
    assert catalog.names() == []
