"""A change to the model lands, down to having nothing where there was something."""

from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, TOTALS, Shop, column, tag
from tests.conformance.trial import needs
from tests.publishing import about, succeeded, warnings_of
from tests.servers.view import Ability, Edge


@needs(Ability.DESCRIPTIONS)
def test_a_changed_description_lands(catalog):
    catalog.publish()
    catalog.model.table(ORDERS)["description"] = "One row for each basket."
    catalog.model.column(ORDERS, "amount")["description"] = "In euros."
    catalog.publish()
    held = catalog.table(ORDERS)
    assert held.description == "One row for each basket."
    assert not catalog.can(Ability.COLUMNS) or held.column("amount").description == "In euros."


@needs(Ability.COLUMNS)
def test_columns_are_added_retyped_dropped_and_brought_back(catalog):
    catalog.publish()
    before = catalog.holdings()
    catalog.model.table(STORES)["columns"] = [column("id", "varchar"), column("opened_on", "date")]
    catalog.publish()
    assert catalog.columns(STORES) == ["id", "opened_on"]
    if catalog.can(Ability.COLUMN_TYPES):
        assert catalog.table(STORES).column("id").type == "varchar"
    catalog.model = Shop()
    catalog.publish()
    assert catalog.holdings() == before


@needs(Ability.TAGS)
def test_our_table_tags_follow_the_model_down_to_none(catalog):
    for tags in (["audited"], ["audited", "seasonal"], []):
        catalog.model["tag_assignments"] = [tag(name, STORES) for name in tags]
        catalog.publish()
        assert sorted(catalog.table(STORES).tags) == tags


@needs(Ability.COLUMN_TAGS)
def test_our_column_tags_follow_the_model_down_to_none(catalog):
    for tags in (["pii"], ["audited", "pii"], []):
        catalog.model["tag_assignments"] = [tag(name, STORES, "city") for name in tags]
        catalog.publish()
        assert sorted(catalog.table(STORES).column("city").tags) == tags


@needs(Ability.SIGNALS)
def test_a_signal_goes_with_its_rule(catalog):
    catalog.publish()
    assert catalog.table(ORDERS).signals
    catalog.model["rls_rules"] = []
    catalog.model.column(CUSTOMERS, "email")["masks"] = []
    catalog.model.column(CUSTOMERS, "birth_year")["visible_to"] = ["*"]
    catalog.publish()
    assert [signal for table in catalog.view.tables() for signal in table.signals] == []


@needs(Ability.LINEAGE)
def test_lineage_follows_a_rewritten_view(catalog):
    catalog.publish()
    catalog.model.table(TOTALS)["view_sql"] = (
        "SELECT id AS buyer, 'new' AS standing, amount AS spent FROM public.orders"
    )
    catalog.publish()
    assert sorted(catalog.view.lineage()) == [
        Edge(ORDERS, "amount", TOTALS, "spent"),
        Edge(ORDERS, "id", TOTALS, "buyer"),
    ]


@needs(Ability.LINEAGE)
def test_a_view_that_stops_resolving_keeps_its_lineage_and_warns(catalog):
    catalog.publish()
    before = sorted(catalog.view.lineage())
    catalog.model.table(TOTALS)["view_sql"] = "SELECT ((( FROM"
    assert about(warnings_of(catalog.publish()), TOTALS)
    assert sorted(catalog.view.lineage()) == before != []


@needs(Ability.RELATIONSHIPS)
def test_the_last_relationship_can_be_removed(catalog):
    catalog.publish()
    catalog.model["relationships"] = []
    catalog.publish()
    assert catalog.view.relationships() == []


@needs(Ability.TERMS)
def test_a_term_is_removed_and_comes_back(catalog):
    catalog.publish()
    city = catalog.model["glossary_terms"].pop()
    catalog.publish()
    assert catalog.view.terms() == ["loyalty tier"]
    catalog.model["glossary_terms"].append(city)
    catalog.publish()
    assert sorted(catalog.view.terms()) == ["city", "loyalty tier"]


@needs(Ability.PRODUCTS)
def test_a_table_moves_to_another_product_and_the_emptied_one_goes(catalog):
    catalog.publish()
    catalog.model.table(STORES)["product_id"] = "trade"
    catalog.publish()
    assert catalog.view.products() == [("trade", frozenset(catalog.due()))]


def test_removed_tables_are_retired_and_come_back_whole(catalog):
    catalog.publish()
    before = catalog.holdings()
    catalog.model.remove_table(STORES)
    catalog.model.remove_table(TOTALS)
    assert catalog.publish().targets[0].retired > 0
    assert catalog.names() == [CUSTOMERS, ORDERS]
    assert not catalog.can(Ability.LINEAGE) or catalog.view.lineage() == []
    catalog.model = Shop()
    catalog.publish()
    assert catalog.holdings() == before


def test_a_changed_alias_keeps_the_asset(catalog):
    catalog.publish()
    before = catalog.table(STORES)
    catalog.model.table(STORES)["alias"] = "branches"
    catalog.publish()
    assert catalog.names() == catalog.due()
    assert catalog.table(STORES).id == before.id


def test_a_mass_removal_waits_for_consent(catalog):
    extra = [catalog.model.add_table(f"archive_{number}") for number in range(8)]
    catalog.publish()
    before = catalog.names()
    for name in extra:
        catalog.model.remove_table(name)
    refused = catalog.try_publish()
    assert not refused.ok
    assert any("--allow-mass-retire" in error.message for error in refused.errors)
    assert catalog.names() == before
    catalog.publish(allow_mass_retire=True)
    assert catalog.names() == catalog.due()


def test_retire_empties_the_catalog_and_a_publish_fills_it_again(catalog):
    catalog.publish()
    before = catalog.holdings()
    succeeded(catalog.retire())
    assert not any(catalog.holdings().values()), catalog.holdings()
    catalog.publish()
    assert catalog.holdings() == before
